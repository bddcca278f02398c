from peers.service import Answer
from peers.workflows import outcome, single

GET = {"type": "http", "url": "{{ state.given }}/orders"}


def test_the_guard_is_on_by_default(embedded, service):
    error = outcome(embedded.load(single(GET)).start().client(), service.url)
    assert error["error"] == "HostNotAllowed" and "STUDIO_ALLOW_HOSTS" in error["message"]
    assert service.requests == []


def test_only_a_get_is_retried_unasked_and_an_error_can_be_routed(embedded, service):
    nodes = {"node": GET | {"method": "POST"}, "caught": {"type": "set", "update": {"result": "{{ error }}"}}}
    edges = [{"from": "__start__", "to": "node"}, {"from": "node", "to": "caught", "on_error": True}]
    embedded.load(single(GET), single(GET, id="post", nodes=nodes, edges=edges))
    client = embedded.start("--allow-hosts", "127.0.0.1").client()
    service.script = [Answer({}, 503), Answer({"note": "a\0b"}), Answer("busy", 503)]
    assert outcome(client, service.url)["json"] == {"note": "a\0b"}
    message = f"POST {service.url}/orders answered 503 Service Unavailable: busy"
    assert outcome(client, service.url, "post") == {"node": "node", "type": "HttpError", "message": message}
    first, retry, post = (request.headers["idempotency-key"] for request in service.requests)
    assert first == retry != post
