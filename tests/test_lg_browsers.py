"""What a page on another origin needs: CORS, end users' tokens and the WebSocket."""

import json
import uuid

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from harness import refusal, until
from lg_support import end_user_token, new_thread, refused
from support import REFUND, column

ORIGIN = "https://chat.example.com"
PREFLIGHT = {
    "access-control-request-method": "PATCH",
    "access-control-request-headers": "content-type,x-api-key,last-event-id",
    "access-control-request-private-network": "true",
}


def preflight(installation, origin):
    return httpx.options(f"{installation.url}/threads", headers={"origin": origin, **PREFLIGHT}, trust_env=False)


def test_no_origin_is_allowed_by_default(shared_sqlite):
    assert "access-control-allow-origin" not in preflight(shared_sqlite, ORIGIN).headers


def test_only_a_listed_origin_is_allowed(embedded):
    embedded.load("loop").env["STUDIO_CORS_ORIGINS"] = "http://localhost:3000, HTTPS://Chat.Example.com/"
    allowed = preflight(embedded.start(), ORIGIN).raise_for_status().headers
    assert allowed["access-control-allow-origin"] == ORIGIN
    assert allowed["access-control-allow-headers"] == PREFLIGHT["access-control-request-headers"]
    assert allowed["access-control-allow-private-network"] == "true"
    assert "PATCH" in allowed["access-control-allow-methods"]
    assert "access-control-allow-credentials" not in allowed
    other = preflight(embedded, f"{ORIGIN}.example.org").headers
    assert not {"access-control-allow-origin", "access-control-allow-private-network"} & set(other)

    run = {"assistant_id": "loop", "input": {"target": 1}}
    for key, status in [(None, 200), ("wrong", 401)]:
        reply = embedded.http(key).post("/api/lg/runs/stream", json=run, headers={"origin": ORIGIN})
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, ORIGIN)
        exposed = set(reply.headers["access-control-expose-headers"].split(","))
        assert exposed >= {"location", "content-location", "x-pagination-next", "x-pagination-total"}


def test_an_origin_with_a_path_is_refused_at_the_start(embedded):
    embedded.env["STUDIO_CORS_ORIGINS"] = f"{ORIGIN}/app"
    assert "is no origin" in embedded.cli("serve", "--port", "0", check=False).stderr


def test_an_end_user_sees_only_their_own_threads(shared):
    key, tag = shared.token("example"), {"tag": uuid.uuid4().hex}
    ann, bob, ann_again = (shared.client(end_user_token(shared, key, user)) for user in ("ann", "bob", "ann"))
    backend = shared.client(key)
    own, others, backends = (new_thread(client, metadata=tag) for client in (ann, bob, backend))
    assert "__interrupt__" in ann.runs.wait(own, "example", input=REFUND)
    assert column(ann_again.threads.search(metadata=tag), "thread_id") == [own]
    assert set(column(backend.threads.search(metadata=tag), "thread_id")) == {own, others, backends}
    with refused(404):
        ann.runs.wait(None, "loop", input={"target": 1})


def test_an_end_user_cannot_make_what_outlives_the_token(shared_sqlite):
    key = end_user_token(shared_sqlite, shared_sqlite.token("loop"), "ann")
    client, http = shared_sqlite.client(key), shared_sqlite.http(key)
    with refused(403, "crons"):
        client.crons.create("loop", schedule="0 0 * * *")
    with refused(403, "assistants"):
        client.assistants.create("loop")
    with refused(403, "webhook"):
        client.runs.create(None, "loop", input={}, webhook=f"{shared_sqlite.origin}/hook")
    assert refusal(http.get("/api/webhook-secret")) == (403, "PERMISSION_DENIED")
    assert refusal(http.post("/api/end-user-tokens", json={"user": "bob"})) == (403, "PERMISSION_DENIED")


@pytest.mark.parametrize("body", [{"user": ""}, {"user": "x" * 257}, {"user": "ann", "expires_in_seconds": 86_401}])
def test_an_unfit_end_user_token_is_not_made(shared_sqlite, body):
    made = shared_sqlite.http(shared_sqlite.token("loop")).post("/api/end-user-tokens", json=body)
    assert refusal(made) == (422, "VALIDATION_ERROR")


def test_an_end_user_token_expires(shared_sqlite):
    http = shared_sqlite.http(end_user_token(shared_sqlite, shared_sqlite.token("loop"), "ann", expires_in_seconds=1))
    assert refusal(until(lambda: http.get("/api/lg/info"), lambda reply: reply.is_error)) == (401, "AUTH_TOKEN_INVALID")


def socket(installation, thread, **options):
    return connect(f"{installation.url}/threads/{thread}/stream/events".replace("http", "ws", 1), proxy=None, **options)


def test_a_websocket_is_closed_with_the_status_of_its_refusal(shared_sqlite):
    thread = new_thread(shared_sqlite.client())
    for key, code in [("", 4401), ("wrong", 4401), (shared_sqlite.token("loop"), 4404)]:
        with socket(shared_sqlite, thread, additional_headers={"x-api-key": key}) as refusing:
            with pytest.raises(ConnectionClosed) as closed:
                refusing.recv(20)
            assert closed.value.rcvd.code == code


def test_a_websocket_takes_its_key_as_a_subprotocol_and_outlives_bad_commands(shared_sqlite):
    offered = f"superstep-key.{end_user_token(shared_sqlite, shared_sqlite.token('loop'), 'ann')}"
    with socket(shared_sqlite, uuid.uuid4(), subprotocols=[offered]) as connection:

        def ask(method, **params):
            connection.send(json.dumps({"id": 1, "method": method, "params": params}))
            return json.loads(connection.recv(20))

        assert connection.subprotocol == offered
        assert ask(None)["error"] == "invalid_argument"
        assert ask("state.get")["error"] == "unknown_command"
        assert ask("subscription.subscribe", channels=["nothing"])["error"] == "invalid_argument"
        assert ask("subscription.unsubscribe", subscription_id="s")["error"] == "no_such_subscription"
        assert ask("run.start", assistant_id="example", input={})["error"] == "invalid_argument"
        assert ask("run.start", assistant_id="loop", input={"target": 1})["type"] == "success"


def test_a_waiting_agents_tool_call_is_the_last_message_until_it_is_dropped(shared):
    source = shared.file("helper").read_text().replace("id: helper", "id: careful")
    key = shared.load(source.replace("        node:", "        approval: true\n        node:")).token("careful")
    client = shared.client(key)
    thread = until(lambda: client.assistants.search() and new_thread(client))

    def last_messages(**run):
        client.runs.wait(thread, "careful", **run)
        shown = client.threads.get_history(thread)[0]["values"]
        assert shown == client.threads.get_state(thread)["values"]
        return [message["type"] + " calls" * bool(message.get("tool_calls")) for message in shown["messages"]]

    call, done = {"messages": ['call shout {"text": "hi"}']}, ["human", "ai calls", "tool", "ai"]
    assert last_messages(input=call) == ["human", "ai calls"]
    assert last_messages(command={"resume": True}) == done
    assert last_messages(input=call) == [*done, "human", "ai calls"]
    assert last_messages(input={"messages": ["never mind"]}) == [*done, "human", "human", "ai"]


def test_a_connection_outlives_a_refusal_that_needs_no_body(shared_sqlite):
    http = shared_sqlite.http("wrong")
    replies = [http.post("/api/lg/threads/search", json={"limit": 1}) for _ in range(50)]
    assert {reply.status_code for reply in replies} == {401}
    assert len({reply.extensions["network_stream"] for reply in replies}) == 1
