id: chat
name: Chat
description: A chat that remembers the conversation and streams its replies. Needs the model connection `openai`.
state:
  messages: {type: messages}
context:
  instructions: {type: string, default: You are a helpful assistant. Answer briefly.}
nodes:
  reply:
    type: llm
    model: openai:gpt-5.4-mini
    system: "{{ context.instructions }}"
    history: messages
edges:
  - {from: __start__, to: reply}
  - {from: reply, to: __end__}
tests:
  - name: the reply joins the conversation
    input:
      messages: [{role: user, content: Hello}]
    mock:
      reply: {text: "Hello! How can I help?"}
    expect:
      - state.messages | length == 2
      - state.messages[-1].content == 'Hello! How can I help?'
