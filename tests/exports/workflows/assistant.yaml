id: assistant
state:
  messages: {type: messages}
  grade: {type: any}
nodes:
  help:
    type: agent
    model: openai:m
    system: Help with {{ state.messages | length }} messages.
    history: messages
    temperature: 0.5
    max_tokens: 100
    tools:
      - name: pay
        description: Pays.
        parameters: {amount: {type: number}, currency: {type: string, default: VND}}
        approval: true
        node: {type: http, connection: shop, method: POST, url: /pay, json: "{{ args }}"}
        returns: "{{ result.json }}"
      - name: double
        parameters: {n: {type: integer}}
        node: {type: code, source: "def run(state):\n    return 10 // state['args']['n'] * 2\n"}
      - name: ask
        node: {type: human, question: Which colour?}
        returns: "{{ result.answer }}"
      - name: class
        parameters: {topic: {type: string}}
        node: {type: workflow, workflow: flaky}
      - {name: give-up, node: {type: fail, message: No.}}
      - {mcp: tools, only: [stock, close_shop]}
    update: {messages: {role: user, content: "{{ result.usage.total_tokens }} tokens"}}
  grade:
    type: llm
    model: own:grader
    prompt: [{type: text, text: "{{ state.messages[-2].content }}"}]
    schema: {type: object, properties: {score: {type: integer}}, required: [score]}
    update: {grade: "{{ [result.json, result.text, result.usage, result.message.type] }}"}
edges:
  - {from: __start__, to: help}
  - {from: help, to: grade}
