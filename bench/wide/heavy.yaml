id: heavy
output: [n]
state:
  rows: {type: array}
  n: {type: integer}
  until: {type: integer}
  seen: {type: array, reducer: append}
  index: {type: object, reducer: merge}
nodes:
  step: {type: set, update: {n: "{{ state.n + 1 }}", seen: ["{{ state.rows[state.n].id }}"], index: "{{ {state.n: true} }}"}}
edges:
  - {from: __start__, to: step}
  - {from: step, to: step, when: "state.n < state.until"}
