id: document-qa
name: Document Q&A
description: >-
  Answers from your documents and names its sources. Needs the model connection `openai`.
  Load documents with `superstep store load --workflow document-qa FOLDER`.
state:
  messages: {type: messages}
  passages: {type: array, description: What the search found for the last question}
input: [messages]
nodes:
  search:
    type: store
    op: search
    scope: workflow
    namespace: [documents]
    # A chat page may send the question as content blocks.
    query: >-
      {% set content = state.messages[-1].content -%}
      {{ content if content is string else content | selectattr('type', 'eq', 'text') | map(attribute='text') | join(' ') }}
    limit: 5
    update:
      passages: "{{ result | map(attribute='value') | list }}"
  answer:
    type: llm
    model: openai:gpt-5.4-mini
    system: |
      Answer only from the passages below, and name the source of each fact.
      If they do not hold the answer, say so.
      {% for passage in state.passages %}
      Source: {{ passage.source }}{% if passage.page %}, page {{ passage.page }}{% endif %}
      {{ passage.text }}
      {% endfor %}
    history: messages
  no_documents:
    type: set
    update:
      messages:
        - role: assistant
          content: I have no documents yet. Load some with `superstep store load`.
edges:
  - {from: __start__, to: search}
  - {from: search, to: answer, when: state.passages}
  - {from: search, to: no_documents, otherwise: true}
  - {from: answer, to: __end__}
  - {from: no_documents, to: __end__}
tests:
  - name: answers from what it finds
    input:
      messages: [{role: user, content: "How long do refunds take?"}]
    mock:
      search: [{value: {source: refunds.md, text: Refunds take five days.}}]
      answer: {text: Five days (refunds.md).}
    expect:
      - state.passages[0].source == 'refunds.md'
      - state.messages[-1].content == 'Five days (refunds.md).'
  - name: says when it has no documents
    input:
      messages: [{role: user, content: "How long do refunds take?"}]
    mock:
      search: []
    expect:
      - "'no documents' in state.messages[-1].content"
