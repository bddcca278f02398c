id: helper
description: An agent with one tool.
state:
  messages: {type: messages}
nodes:
  agent:
    type: agent
    model: openai:fake-model
    history: messages
    tools:
      - name: shout
        description: Says a text in capitals.
        parameters: {text: {type: string}}
        node: {type: set}
        returns: "{{ args.text | upper }}"
edges:
  - {from: __start__, to: agent}
  - {from: agent, to: __end__}
