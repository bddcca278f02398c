id: nested
state:
  numbers: {type: array}
  answers: {type: array, reducer: append}
nodes:
  middle: {type: workflow, workflow: middle, input: {message: "m{{ item }}"}, update: {answers: ["{{ result.answer }}"]}}
edges:
  - {from: __start__, to: middle, each: state.numbers}
