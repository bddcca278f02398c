"""Every public method and parameter of the Python SDK's clients works, or is refused by name."""

import inspect
import typing
import uuid
from datetime import datetime

import pytest
from langgraph_sdk import schema

from harness import until
from lg_support import new_thread, refused
from support import REFUND, column, new_id, pick

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

# These never reach the server.
LOCAL = {"headers", "params"}
# The thread protocol has conformance tests of its own.
ELSEWHERE = {"threads.stream"}
FAR = "2099-01-01T00:00:00.000000+00:00"
# These are for `greeter`, whose one node is `greet`.
SETTINGS = {"metadata": {"by": "sdk"}, "config": {"configurable": {"mark": "?"}}, "context": {"greeting": "Hi"}}
BREAKPOINTS = {"interrupt_before": [], "interrupt_after": ["greet"]}
STREAMING = {"stream_mode": ["values"], "stream_subgraphs": True, "stream_resumable": True}
GREETED = {"name": "An", "text": "Hi, An?"}


class Watched:
    """One of the SDK's clients. `unused` has the methods and parameters that no call has given yet."""

    def __init__(self, client, name):
        self.client = getattr(client, name)
        methods = [
            method for method in dir(type(self.client)) if method[0] != "_" and f"{name}.{method}" not in ELSEWHERE
        ]
        self.unused = {
            (method, parameter)
            for method in methods
            for parameter in self.signature(method).parameters
            if parameter not in LOCAL
        }

    def signature(self, method):
        return inspect.signature(getattr(self.client, method))

    def __getattr__(self, method):
        def call(*args, **kwargs):
            self.unused -= {(method, parameter) for parameter in self.signature(method).bind(*args, **kwargs).arguments}
            return getattr(self.client, method)(*args, **kwargs)

        return call


@pytest.fixture
def client(shared):
    return shared.client()


@pytest.fixture
def tag():
    return {"tag": uuid.uuid4().hex}


@pytest.fixture
def webhook(shared):
    """The server itself, which answers 404."""
    return f"{shared.origin}/api/no-such-hook"


def check_listing(search, fields, sort_keys=None):
    """`search` must find two rows or more."""
    fields = list(typing.get_args(fields))
    assert set(search(select=fields)[0]) == set(fields)
    assert search(limit=1, offset=1, select=fields[:1]) == search(select=fields[:1])[1:2]
    for key in typing.get_args(sort_keys):
        rising, falling = (column(search(sort_by=key, sort_order=order), key) for order in ("asc", "desc"))
        assert rising == falling[::-1] == sorted(rising, key=lambda value: value or ""), key


def test_assistants(client, tag):
    assistants, made = Watched(client, "assistants"), new_id()
    fields = {**SETTINGS, "metadata": tag, "name": "First", "description": "one"}
    first = assistants.create("greeter", assistant_id=made, if_exists="raise", **fields)
    assert (assistants.get(made), first["context"]) == (first, {"greeting": "Hi", "mark": "?"})
    second = assistants.update(made, graph_id="parent", **fields | {"metadata": {"v": 2}, "name": "Second"})
    assert pick(second, "graph_id", "name", "version") == {"graph_id": "parent", "name": "Second", "version": 2}
    assert "review:write" in column(assistants.get_graph(made, xray=True)["nodes"], "id")
    assert assistants.get_subgraphs(made, namespace="review", recurse=True)["review"]["graph_id"] == "child"
    assert column(assistants.get_versions(made, metadata=tag, limit=1, offset=1), "version") == [1]
    assert assistants.set_latest(made, 1)["name"] == "First"
    assert set(assistants.get_schemas(made)["context_schema"]["properties"]) == {"greeting", "mark"}
    assistants.create("loop", metadata=tag, name="Other")
    check_listing(
        lambda **more: assistants.search(metadata=tag, **more), schema.AssistantSelectField, schema.AssistantSortBy
    )
    found = assistants.search(metadata=tag, graph_id="greeter", name="fir", response_format="object")
    assert (column(found["assistants"], "assistant_id"), found["next"]) == ([made], None)
    assert assistants.count(metadata=tag, graph_id="loop", name="oth") == 1
    thread = new_thread(client)
    assert client.runs.wait(thread, made, input={"name": "An"}) == GREETED
    assistants.delete(made, delete_threads=True)
    assert not client.threads.search(ids=[thread])
    assert not assistants.unused


def test_threads(client, tag):
    threads, made = Watched(client, "threads"), new_id()
    steps = [{"updates": [{"values": {"target": 2}, "as_node": "__start__"}]}]
    first = threads.create(thread_id=made, if_exists="raise", metadata=tag, graph_id="loop", supersteps=steps, ttl=60)
    assert first["values"] == {"target": 2, "count": 0}
    with refused(422, "`command`"):
        threads.create(
            graph_id="loop",
            supersteps=[{"updates": [{"values": None, "command": {"goto": "tick"}, "as_node": "tick"}]}],
        )
    assert threads.update(made, metadata={"n": 1}, ttl=5, return_minimal=True) is None
    assert threads.get(made, include=["ttl"])["ttl"]["ttl_minutes"] == 5
    start = threads.get_state(made)["checkpoint"]
    client.runs.wait(made, "loop")
    for named in ({"checkpoint": start}, {"checkpoint_id": start["checkpoint_id"]}):
        assert threads.get_state(made, subgraphs=True, select=["values.count"], **named) == {"values": {"count": 0}}
        edited = threads.update_state(made, {"count": 7}, as_node="tick", **named)["checkpoint"]
        assert pick(threads.get_state(made), "values", "parent_checkpoint") == {
            "values": {"target": 2, "count": 7},
            "parent_checkpoint": start,
        }
    earlier = threads.get_history(made, limit=1, before=edited, metadata={"source": "loop"}, select=["values"])
    assert earlier == [{"values": {"target": 2, "count": 2}}]
    assert column(threads.get_history(made, checkpoint=start), "checkpoint") == [start]
    update = next(threads.join_stream(made, stream_mode="state_update", last_event_id="-"))
    assert (update.event, update.data["state"]["values"]["count"]) == ("state_update", 7)
    copy = threads.copy(made)["thread_id"]
    check_listing(lambda **more: threads.search(metadata=tag, **more), schema.ThreadSelectField, schema.ThreadSortBy)
    [found] = threads.search(ids=[copy], values={"count": 7}, status="idle", extract={"n": "metadata.n"})
    assert found["extracted"] == {"n": 1}
    assert threads.count(metadata=tag, values={"count": 7}, status="idle") == 2
    assert threads.prune([copy], strategy="delete") == {"pruned_count": 1}
    threads.delete(made)
    assert threads.count(metadata=tag) == 0
    assert not threads.unused


def test_runs(client, webhook):
    runs, created = Watched(client, "runs"), []
    options = {"webhook": webhook, "multitask_strategy": "enqueue", "if_not_exists": "create", "after_seconds": 0.01}
    options |= {
        **SETTINGS,
        **BREAKPOINTS,
        "durability": "sync",
        "checkpoint_during": True,
        "on_run_created": created.append,
    }

    def create(thread, workflow, **more):
        run = runs.create(thread, workflow, **STREAMING, **more)
        return runs.join(run["thread_id"], run["run_id"])

    def stream(*args, **more):
        parts = list(runs.stream(*args, on_disconnect="cancel", version="v2", **STREAMING, **more))
        return parts[-1]["data"]

    def wait(*args, **more):
        return runs.wait(*args, on_disconnect="cancel", raise_error=False, **more)

    for run in (create, stream, wait):
        thread = new_id()
        assert run(thread, "greeter", input={"name": "An"}, **options) == GREETED
        assert pick(runs.get(thread, created[-1]["run_id"])["kwargs"], "webhook", "interrupt_after") == {
            "webhook": webhook,
            "interrupt_after": ["greet"],
        }
        before = client.threads.get_state(thread)["parent_checkpoint"]
        for named in ({"checkpoint": before}, {"checkpoint_id": before["checkpoint_id"]}):
            assert run(thread, "greeter", context={"mark": "."}, **named)["text"] == "Hello, An."
        run(None, "example", input=REFUND, on_completion="keep", on_run_created=created.append)
        [paused] = column(client.threads.search(status="interrupted", limit=1), "thread_id")
        run(paused, "example", command={"resume": {"0" * 32: True}}, strict_resume=True)
        assert runs.list(paused)[0]["status"] == "error"
        assert "answer" in run(paused, "example", command={"resume": True}, strict_resume=True)
        with refused(422, "langsmith_tracer"):
            run(None, "loop", input={}, langsmith_tracing={"project_name": "p"})
    with refused(422, "feedback_keys"):
        stream(None, "loop", input={}, feedback_keys=["score"])

    check_listing(lambda **more: runs.list(thread, status="success", **more), schema.RunSelectField)
    slow = {
        "thread_id": new_thread(client),
        "assistant_id": "slow",
        "input": {"seconds": 60},
        "multitask_strategy": "enqueue",
    }
    thread, (first, second, third) = (
        slow["thread_id"],
        column(runs.create_batch([slow | {"stream_resumable": True}] * 3), "run_id"),
    )
    runs.cancel(thread, third, wait=True, action="rollback")
    runs.cancel_many(thread_id=thread, run_ids=[second], action="interrupt")
    joined = runs.join_stream(thread, first, cancel_on_disconnect=True, stream_mode="values", last_event_id="-1")
    assert next(joined).event == "metadata"
    joined.close()
    until(lambda: column(runs.list(thread), "status") == ["interrupted"] * 2)
    runs.cancel_many(thread_id=thread, status="pending")
    runs.delete(thread, second)
    assert column(runs.list(thread), "run_id") == [first]
    assert not runs.unused


def test_crons(client, tag, webhook):
    crons, thread = Watched(client, "crons"), new_thread(client)
    options = {**SETTINGS, **BREAKPOINTS, **STREAMING, "metadata": tag, "input": {"name": "An"}, "webhook": webhook}
    options |= {
        "schedule": "0 0 1 1 *",
        "timezone": "Asia/Tokyo",
        "end_time": datetime.fromisoformat(FAR),
        "durability": "sync",
    }
    new = {"multitask_strategy": "reject", "checkpoint_during": True, "enabled": False}
    alone = crons.create("greeter", on_run_completed="delete", **options, **new)
    bound = crons.create_for_thread(thread, "greeter", **options, **new)
    assert (bound["end_time"], bound["next_run_date"][5:16]) == (FAR, "12-31T15:00")
    check_listing(lambda **more: crons.search(metadata=tag, **more), schema.CronSelectField, schema.CronSortBy)
    assert column(crons.search(assistant_id="greeter", thread_id=thread, enabled=False), "cron_id") == [
        bound["cron_id"]
    ]
    assert crons.count(assistant_id="greeter", thread_id=thread, metadata=tag) == 1
    crons.update(
        alone["cron_id"],
        enabled=True,
        on_run_completed="keep",
        **options | {"schedule": "* * * * * *", "input": {"name": tag["tag"]}},
    )
    greeted = {"text": f"Hi, {tag['tag']}?"}
    assert until(lambda: client.threads.search(metadata={"graph_id": "greeter"}, values=greeted))
    for cron in (alone, bound):
        crons.delete(cron["cron_id"])
    assert crons.count(metadata=tag) == 0
    assert not crons.unused


def test_store(client, tag):
    store, top = Watched(client, "store"), tag["tag"]
    for rank, leaf in enumerate("abc"):
        store.put_item([top, leaf, "end"], "k", {"rank": rank}, index=False, ttl=60)
    assert store.get_item([top, "a", "end"], "k", refresh_ttl=True)["value"] == {"rank": 0}
    found = store.search_items([top], filter={"rank": {"$gt": 0}}, limit=5, offset=1, refresh_ttl=False)
    assert len(found["items"]) == 1
    store.put_item([top, "d"], "k", {"text": "red apples"})
    assert store.search_items([top], query="apples")["items"][0]["value"] == {"text": "red apples"}
    assert store.list_namespaces(prefix=[top], suffix=["end"], max_depth=2, limit=1, offset=1) == {
        "namespaces": [[top, "b"]]
    }
    store.delete_item([top, "a", "end"], "k")
    assert store.get_item([top, "a", "end"], "k") is None
    assert not store.unused
