id: middle
state:
  message: {type: string}
  answer: {type: string}
nodes:
  inner: {type: workflow, workflow: chain}
edges:
  - {from: __start__, to: inner}
