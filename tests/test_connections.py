"""Connections through the API and the command line, and where their secrets must not show."""

from harness import refusal, until
from peers.service import KEY, Answer
from peers.workflows import outcome, single

LOOKUP = single({"type": "http", "connection": "shop", "url": "/orders/{{ state.given }}"})


def shop(service, **more):
    return {"kind": "http", "base_url": f"{service.url}/v1", "token": KEY} | more


def test_a_secret_is_used_and_never_shown(superstep, service):
    http, client = superstep.load(LOOKUP).start().http(), superstep.client()
    assert "superstep connection set shop --kind http" in outcome(client, "A1")["message"]
    saved = http.put("/api/connections/shop", json=shop(service)).json()
    assert (saved["settings"], saved["secrets"]) == ({"kind": "http", "base_url": f"{service.url}/v1"}, ["token"])

    thread = client.threads.create()["thread_id"]
    service.script = [Answer({"you sent": f"Bearer {KEY}"}), Answer({"error": f"bad key {KEY}"}, 401)]
    modes = ["values", "updates", "debug"]
    seen = [list(client.runs.stream(thread, "one", input={"given": "a/b"}, stream_mode=modes)) for _ in range(2)]
    assert (service.requests[0].path, service.requests[0].headers["authorization"]) == (
        "/v1/orders/a%2Fb",
        f"Bearer {KEY}",
    )
    assert "bad key [hidden]" in seen[1][-1].data["message"]

    seen += [client.threads.get_history(thread), client.threads.get(thread), http.get("/api/connections").text]
    seen += [superstep.cli("connection", "list").stdout, superstep.log, superstep.sql("SELECT sealed FROM connections")]
    seen += [file.read_bytes() for file in superstep.folder.glob("data/*")]
    assert KEY not in str(seen)


def test_the_command_line_changes_what_a_running_server_uses(superstep, service):
    client = superstep.load(LOOKUP).start().client()
    address = f"base_url={service.url}"
    superstep.cli("connection", "set", "shop", "--kind", "http", address, "--secret", "token", stdin=f"{KEY}\r\n")
    assert outcome(client)["status"] == 200
    superstep.cli("connection", "set", "shop", "secret_headers.X-Shop=42")
    headers = until(lambda: outcome(client) and service.requests[-1].headers, lambda headers: "x-shop" in headers)
    assert headers["authorization"] == f"Bearer {KEY}"
    assert "200 OK" in superstep.cli("connection", "test", "shop").stdout
    assert "must be given again" in superstep.cli("connection", "set", "shop", f"{address}/other", check=False).stderr
    superstep.cli("connection", "remove", "shop")
    until(lambda: outcome(client).get("error") == "ConnectionError")


def test_only_admins_manage_connections_and_none_starts_a_program(embedded, service):
    admin = embedded.load(LOOKUP).start().http()
    editor = embedded.http(embedded.user("editor@example.com", "editor"))
    admin.put("/api/connections/shop", json=shop(service)).raise_for_status()
    [listed] = editor.get("/api/connections").json()["items"]
    assert (listed["name"], "settings" in listed) == ("shop", False)
    refused = [
        editor.put("/api/connections/shop", json=shop(service)),
        editor.post("/api/connections/shop/test"),
        editor.delete("/api/connections/shop"),
        embedded.http(embedded.token("one")).get("/api/connections"),
        admin.put("/api/connections/tool", json={"kind": "mcp_stdio", "command": "true"}),
    ]
    assert {refusal(response) for response in refused} == {(403, "PERMISSION_DENIED")}
    assert "mcp_stdio" not in admin.get("/api/connections/schema").text
    assert refusal(admin.put("/api/connections/My:Shop", json=shop(service))) == (422, "VALIDATION_ERROR")
    assert refusal(admin.delete("/api/connections/other")) == (404, "CONNECTION_NOT_FOUND")


def test_a_provider_from_the_environment_can_be_tested(embedded, model):
    http = model.connect(embedded).start().http()
    assert [(item["name"], item["source"]) for item in http.get("/api/connections").json()["items"]] == [
        ("openai", "environment")
    ]
    model.script = [Answer({"data": [{"id": "m"}]}), Answer({"error": {"message": f"Incorrect key: {KEY}"}}, 401)]
    assert http.post("/api/connections/openai/test").json()["ok"] is True
    assert http.post("/api/connections/openai/test").json() == {
        "ok": False,
        "message": "the model provider `openai` answered 401 Unauthorized: Incorrect key: [hidden]",
    }


def test_a_run_without_a_server_uses_the_stored_connections(embedded, service):
    embedded.cli("connection", "set", "shop", "--kind", "http", f"base_url={service.url}", f"token={KEY}")
    embedded.cli("run", embedded.file(LOOKUP))
    assert service.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert embedded.sql("SELECT COUNT(*) FROM threads") == "0"
