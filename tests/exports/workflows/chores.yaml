id: chores
context:
  sign: {type: string, default: The shop}
state:
  topic: {type: string, default: tea}
  log: {type: array, reducer: append}
nodes:
  retried: {type: workflow, workflow: flaky, retry: {attempts: 2, backoff_seconds: 0}}
  stock: {type: mcp, connection: tools, tool: stock, arguments: {item: "{{ state.topic }}"}, update: {log: ["{{ result }}"]}}
  form:
    type: human
    question: How many?
    form: {count: {type: integer}, note: {type: string, default: ""}}
    update: {log: ["{{ result.answer }}"]}
  put: {type: store, op: put, namespace: [notes, 7], key: "{{ state.topic }}", value: {text: green tea, kind: drink}}
  get: {type: store, op: get, namespace: [notes, 7], key: tea, update: {log: ["{{ [result.namespace, result.value] }}"]}}
  search:
    type: store
    op: search
    namespace: notes
    query: tea
    filter: {kind: drink}
    update: {log: ["{{ result | map(attribute='key') | list }}"]}
  delete: {type: store, op: delete, namespace: [notes, 7], key: tea}
  gone: {type: store, op: get, namespace: [notes, 7], key: tea, update: {log: ["{{ result }}"]}}
  mail:
    type: email
    connection: mail
    to: [Ân <an@example.com>, bo@example.com]
    subject: "Đơn\r\nBcc: x@example.com"
    body: "Chào bạn,\n.\n{{ context.sign }}\n"
    update:
      log: ["{{ [run.run_id | length, run.thread_id | length, run.started_at | date('%Y', 'Asia/Ho_Chi_Minh') > '2000'] }}"]
  stop: {type: fail, message: "{{ state.log | length }} chores"}
edges:
  - {from: __start__, to: retried}
  - {from: retried, to: stock}
  - {from: stock, to: form}
  - {from: form, to: put}
  - {from: put, to: get}
  - {from: get, to: search}
  - {from: search, to: delete}
  - {from: delete, to: gone}
  - {from: gone, to: mail}
  - {from: mail, to: stop}
tests:
  - name: 'it ends in a "failure"'
    context: {sign: Us}
    mock: {retried: {log: [a]}, stock: {}, put: null, get: null, search: [], delete: null, gone: null, mail: null}
    answers: {form: [{count: 1}]}
    expect: ["error.node == 'stop'", "error.message == '7 chores'", "context.sign == 'Us'"]
