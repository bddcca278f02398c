"""Bad and oversized input gets a quick refusal that names its cause."""

import re
import socket

import pytest

from harness import ROOT, Superstep, refusal

LIMITS = """
id: limits
state: {do: {type: string}, data: {type: any}, log: {type: array, reducer: append}}
nodes:
  double: {type: set, update: {data: "{{ [state.data, state.data] }}"}}
  nest: {type: set, update: {data: "{{ [state.data] }}"}}
  grow: {type: set, update: {log: ["{{ 'x' * 5000000 }}"]}}
  spin: {type: set, emit: "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"}
  wide: {type: set}
  heavy: {type: set, update: {log: ["{{ 'x' * 5000000 }}"]}}
edges:
  - {from: __start__, to: double, when: "state.do == 'double'"}
  - {from: __start__, to: nest, when: "state.do == 'nest'"}
  - {from: __start__, to: grow, when: "state.do == 'grow'"}
  - {from: __start__, to: spin, when: "state.do == 'spin'"}
  - {from: __start__, to: wide, each: "[0] * 100001 if state.do == 'wide' else []"}
  - {from: __start__, to: heavy, each: "range(1000) if state.do == 'heavy' else []"}
  - {from: double, to: double}
  - {from: nest, to: nest}
  - {from: grow, to: grow}
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Superstep(tmp_path_factory.mktemp("limits")).load(LIMITS, "reducers").start()
    yield server
    server.stop()


def post_input(server, json_text):
    with server.http() as http:
        return http.post(
            "/api/lg/runs/wait", content=f'{{"assistant_id": "reducers", "input": {{"note": {json_text}}}}}'
        )


@pytest.mark.parametrize(
    ("do", "cause"),
    [
        ("double", "32 MiB"),
        ("nest", "more than 100 levels"),
        ("grow", "takes the state past 32 MiB"),
        ("spin", "more work than the limit"),
        ("wide", "at most 100000 tasks"),
        ("heavy", "at most 64 MiB"),
    ],
)
def test_a_run_past_a_limit_fails_alone(server, do, cause):
    client = server.client()
    given = {"do": do, "data": "x" * 2_000_000 if do == "double" else 1}
    assert cause in client.runs.wait(None, "limits", input=given, raise_error=False)["__error__"]["message"]
    assert client.runs.wait(None, "reducers", input={})["total"] == 11


@pytest.mark.parametrize(
    ("json_text", "cause"),
    [
        ("[" * 110 + "]" * 110, "100 levels"),
        ("[" * 100_000, "100 levels"),
        ("18446744073709551616", "18446744073709551616"),
        (r'"\ud83d"', "surrogate"),
        ("NaN", "not JSON"),
    ],
    ids=["nested", "bottomless", "huge", "surrogate", "nan"],
)
def test_a_value_that_cannot_be_kept_is_refused_by_name(server, json_text, cause):
    response = post_input(server, json_text)
    assert refusal(response) == (422, "VALIDATION_ERROR")
    assert cause in response.json()["error"]["message"]


def test_a_huge_body_is_refused_before_it_is_sent(server):
    headers = f"Host: x\r\nx-api-key: {server.admin_key}\r\nContent-Length: {2**25 + 1}"
    head = f"POST /api/lg/runs/wait HTTP/1.1\r\n{headers}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode())
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 413")
    assert b"PAYLOAD_TOO_LARGE" in reply


@pytest.mark.parametrize(
    ("method", "path", "body", "expected"),
    [
        ("GET", "/api/lg/nothing", None, (404, "NOT_FOUND")),
        ("GET", "/api/nothing", None, (404, "NOT_FOUND")),
        ("PUT", "/api/lg/threads", None, (405, "METHOD_NOT_ALLOWED")),
        ("GET", "/api/lg/threads/42", None, (422, "VALIDATION_ERROR")),
        ("GET", "/api/lg/assistants/a%00b", None, (404, "WORKFLOW_NOT_FOUND")),
        ("POST", "/api/lg/threads", "{", (422, "VALIDATION_ERROR")),
        ("POST", "/api/lg/threads", '{"metdata": {}}', (422, "VALIDATION_ERROR")),
        ("POST", "/api/lg/threads", '{"metadata": {"a": "%s"}}' % ("x" * 300_000), (413, "PAYLOAD_TOO_LARGE")),
    ],
    ids=range(8),
)
def test_every_error_has_the_envelope(server, method, path, body, expected):
    with server.http() as http:
        assert refusal(http.request(method, path, content=body)) == expected


def test_every_error_code_is_explained():
    declared = re.search(r"pub enum Code \{(.*?)\}", (ROOT / "crates/runtime/src/error.rs").read_text(), re.DOTALL)[1]
    codes = {re.sub("(?<!^)(?=[A-Z])", "_", name).upper() for name in re.findall(r"^\s+(\w+),", declared, re.MULTILINE)}
    assert set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/errors.md").read_text(), re.MULTILINE)) == codes
