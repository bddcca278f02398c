id: agent
state:
  messages: {type: messages}
nodes:
  agent:
    type: agent
    model: openai:fake-model
    history: messages
    tools:
      - name: double
        parameters: {n: {type: integer}}
        node: {type: set}
        returns: "{{ args.n * 2 }}"
edges:
  - {from: __start__, to: agent}
