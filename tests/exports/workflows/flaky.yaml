id: flaky
context:
  sign: {type: string, default: nobody}
  own: {type: integer, default: 1}
state:
  topic: {type: string}
  log: {type: array, reducer: append}
nodes:
  first: {type: http, connection: shop, method: POST, url: /first, update: {log: ["{{ state.topic }}"]}}
  second: {type: http, connection: shop, method: POST, url: /second, update: {log: ["{{ [result.status, context.sign, context.own] }}"]}}
edges:
  - {from: __start__, to: first}
  - {from: first, to: second}
