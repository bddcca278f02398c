"""Another caller's ids, sent to every route of the OpenAPI document: nothing is read, and nothing changes."""

import itertools
import re
import uuid
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from harness import until
from lg_support import end_user_token, new_thread
from support import REFUND, interrupt_ids

SECRET = "only-its-owner-sees-this"
# A value for each parameter that some route's query requires.
QUERY = {"since": "2026-01-01T00:00:00Z", "bucket_seconds": 86_400 * 30, "namespace": "notes", "key": "key"}
# Its parameter chooses among the caller's own, and removing what is not there succeeds.
OWN_ONLY = "/api/chat-accounts/"
SOME_ID = str(uuid.UUID(int=1))


def belongings(installation, key):
    """A paused thread with a waiting run, an assistant and a cron; and all that their owner reads of them."""
    client, secret = installation.client(key), {"metadata": {"note": SECRET}}
    backend = installation.client(installation.token("example"))
    thread = new_thread(client, **secret)
    asked = client.runs.wait(thread, "example", input={"message": f"{REFUND['message']} {SECRET}"})
    run = client.runs.create(thread, "example", input=REFUND, after_seconds=3600, **secret)["run_id"]
    assistant = backend.assistants.create("example", **secret)["assistant_id"]
    cron = backend.crons.create_for_thread(thread, "example", schedule="0 0 1 1 *", **secret)["cron_id"]
    client.store.put_item(["notes"], "key", secret)
    ids = {"thread_id": thread, "run_id": run, "assistant_id": assistant, "cron_id": cron}
    ids |= {
        "checkpoint_id": client.threads.get_state(thread)["checkpoint_id"],
        "interrupt_id": interrupt_ids(asked)["ask"],
    }

    admin = installation.http()
    ids["user_id"] = admin.get("/api/users").json()["items"][0]["id"]
    ids["token_id"] = admin.get("/api/workflows/example/tokens").json()["items"][0]["id"]
    ids["workflow_id"] = "example"

    def read():
        managed = [admin.get(f"/api/workflows/example{part}").json() for part in ("", "/tokens", "/shares")]
        of_thread = [client.threads.get(thread), client.threads.get_history(thread), client.runs.list(thread)]
        crons = backend.crons.search(thread_id=thread, select=["cron_id", "updated_at"])
        return (
            managed,
            of_thread,
            crons,
            backend.assistants.get_versions(assistant),
            client.store.get_item(["notes"], "key"),
        )

    return SimpleNamespace(ids=ids, read=read)


def example_of(schema, document, known):
    """A value that fits `schema`, with the `known` values wherever it takes them."""
    if "$ref" in schema:
        return example_of(document["components"]["schemas"][schema["$ref"].split("/")[-1]], document, known)
    if choices := schema.get("oneOf") or schema.get("allOf"):
        return example_of(choices[-1], document, known)
    if "enum" in schema:
        return schema["enum"][0]
    kind = schema.get("type", "object")
    match kind if isinstance(kind, str) else kind[0]:
        case "object":
            fields = schema.get("properties", {})
            needed = {name: example_of(fields[name], document, known) for name in schema.get("required", [])}
            return needed | {name: known[name] for name in fields if name in known}
        case "array":
            return [example_of(schema["items"], document, known)]
        case "string":
            return SOME_ID
        case other:
            return {"integer": 1, "number": 1, "boolean": True}[other]


def requests_to(document, path, operation, ids, workflow):
    """Each `(path, body)` to try. A path's parameter of an unknown name is given each id in turn."""
    thread = ids["thread_id"]
    answer = {"interrupt_id": ids["interrupt_id"], "response": True}
    plain = {"thread_id": thread, "ids": [thread], "thread_ids": [thread], "run_ids": [ids["run_id"]], "input": {}}
    plain |= {"assistant_id": workflow, "graph_id": workflow, "schedule": "0 0 1 1 *", "channels": ["values"]}
    plain |= {"namespace": ["notes"], "namespace_prefix": [], "key": "key", "id": 1}
    variants = [
        plain | {"method": "run.start", "params": {"assistant_id": workflow, "input": {}}},
        plain | {"method": "input.respond", "params": answer, "command": {"resume": True}, "status": "all"},
        plain | {"if_not_exists": "create", "if_exists": "do_nothing", "multitask_strategy": "rollback"},
        plain | {"assistant_id": ids["assistant_id"], "if_exists": "do_nothing", "thread_id": None},
        {},
    ]
    content = operation.get("requestBody", {}).get("content", {}).get("application/json")
    bodies = [example_of(content["schema"], document, known) for known in variants] if content else [None]
    if path.endswith("/runs/crons"):
        bodies += [body | {"assistant_id": workflow, "if_not_exists": "create"} for body in bodies]
    names = re.findall(r"{(\w+)}", path)
    others = [*ids.values(), "1"]
    needed = [one["name"] for one in operation["parameters"] if one["in"] == "query" and one.get("required")]
    query = f"?{urlencode({name: QUERY[name] for name in needed})}" if needed else ""
    for chosen in itertools.product(*([ids[name]] if name in ids else others for name in names)):
        yield from ((path.format(**dict(zip(names, chosen, strict=True))) + query, body) for body in bodies)


def intruder(installation, kind, tag):
    """A key, and a workflow that it may run."""
    if kind == "another workflow":
        return installation.token("loop"), "loop"
    if kind == "another end user":
        return end_user_token(installation, installation.token("example"), f"bob-{tag}"), "example"
    return installation.user(f"{tag}@example.com", "editor"), "example"


@pytest.mark.parametrize("kind", ["another workflow", "another end user", "an editor without a share"])
def test_no_route_serves_another_callers_ids(shared, kind):
    tag = uuid.uuid4().hex
    owned = belongings(shared, end_user_token(shared, shared.token("example"), f"ann-{tag}"))
    key, workflow = intruder(shared, kind, tag)
    http, before = shared.http(key), owned.read()
    until(lambda: http.get("/api/lg/info").is_success)
    document = http.get("/api/openapi.json").json()
    operations = [(path, *pair) for path, methods in document["paths"].items() for pair in methods.items()]
    assert len(operations) > 50
    for route, method, operation in operations:
        statuses = set()
        for path, body in requests_to(document, route, operation, owned.ids, workflow):
            with http.stream(method, path, json=body) as reply:
                theirs = not route.startswith(OWN_ONLY) and any(known in path for known in owned.ids.values())
                assert not (theirs and reply.is_success), (method, path, body)
                assert reply.status_code < 500, (method, path, body)
                assert SECRET not in reply.read().decode(errors="replace"), (method, path, body)
                statuses.add(reply.status_code)
        # A route that refused only the bodies has shown nothing about the ids.
        assert "{" not in route or statuses - {400, 422}, (method, route, statuses)
        assert http.get("/api/lg/info").is_success, f"{route} ended the caller's access"
    assert owned.read() == before
