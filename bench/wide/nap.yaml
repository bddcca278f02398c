id: nap
state:
  seconds: {type: number}
nodes:
  nap: {type: wait, seconds: "{{ state.seconds }}"}
edges:
  - {from: __start__, to: nap}
