id: requests
state:
  word: {type: string}
  url: {type: string}
  log: {type: array, reducer: append}
nodes:
  get:
    type: http
    connection: shop
    url: "/orders/{{ state.word }}/{{- 4 / 2 -}} /{{ 'a/b' | safe }}?q={{ state.word | upper }}"
    query: {tag: [1, "{{ state.word }}"], none: null}
    headers: {X-Note: "{{ state.word | length }}"}
    update: &logged {log: ["{{ [result.status, result.json, result.text] }}"]}
  post: {type: http, connection: shop, method: POST, url: orders, json: {word: "{{ state.word }}"}, update: *logged}
  form: {type: http, method: POST, url: "{{ state.url }}/form", form: {word: "{{ state.word }}"}, update: *logged}
  text: {type: http, method: POST, url: "{{ state.url }}/text", body: "{{ state.word }}", retry: {backoff_seconds: 0}}
  missing: {type: http, connection: shop, url: /missing}
  astray: {type: http, connection: shop, url: "{{ state.url }}/beside"}
  slow: {type: wait, seconds: 60, timeout_seconds: 0.01}
  note: {type: set, update: {log: ["{{ error }}"]}}
edges:
  - {from: __start__, to: get}
  - {from: get, to: post}
  - {from: post, to: form}
  - {from: form, to: text}
  - {from: text, to: missing}
  - {from: text, to: astray}
  - {from: text, to: slow}
  - {from: missing, to: note, on_error: true}
  - {from: astray, to: note, on_error: true}
  - {from: slow, to: note, on_error: true}
tests:
  - name: a mock stands in for every request
    mock: {get: {status: 200}, post: {status: 201}, form: {}, text: null, missing: {}, astray: {}, slow: null}
    expect: ["state.log | map('first') | list == [200, 201, none]"]
