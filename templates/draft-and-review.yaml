id: draft-and-review
name: Draft and review
description: >-
  Drafts an announcement and reworks it until a person approves. Needs no connection;
  make `write` an `llm` node to have a model do the writing.
state:
  topic: {type: string, default: our new opening hours}
  draft: {type: string}
  notes: {type: array, description: What the reviewer has asked for}
  status: {type: string}
input: [topic]
output: [draft, status]
nodes:
  begin:
    type: set
    update: {notes: [], status: drafting}
  write:
    type: set
    update:
      draft: |-
        We have news about {{ state.topic }}.
        {%- for note in state.notes %} {{ note }}{% endfor %}
  review:
    type: human
    question: Publish this draft? Approve it, reject it, or write a sentence to add.
    details: "{{ state.draft }}"
    update:
      status: >-
        {{ 'approved' if result.approved else 'revising' if result.answer is string else 'rejected' }}
      notes: "{{ state.notes if result.approved or result.answer is not string else state.notes + [result.answer] }}"
edges:
  - {from: __start__, to: begin}
  - {from: begin, to: write}
  - {from: write, to: review}
  - {from: review, to: write, when: state.status == 'revising'}
  - {from: review, to: __end__, otherwise: true}
tests:
  - name: a note is worked in before the approval
    input: {topic: the summer sale}
    answers:
      review: [It starts on Monday., true]
    expect:
      - state.draft == 'We have news about the summer sale. It starts on Monday.'
      - state.status == 'approved'
  - name: a rejection ends the run
    answers:
      review: [false]
    expect:
      - state.status == 'rejected'
