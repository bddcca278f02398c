"""What was acknowledged survives a crash."""

import signal

import pytest

from harness import FIXTURES, until
from support import APPROVED, REFUND

CALLS_SLOW = """
id: caller
state: {label: {type: string}, seconds: {type: number}, log: {type: array, reducer: append}}
nodes:
  before: {type: set, update: {log: [before]}}
  inner: {type: workflow, workflow: slow}
edges: [{from: __start__, to: before}, {from: before, to: inner}]
"""
ASKS_THEN_FAILS = """
id: child
state: {verdict: {type: string}}
nodes:
  ask: {type: human, question: "Go on?"}
  stop: {type: fail, message: refused}
edges: [{from: __start__, to: ask}, {from: ask, to: stop}]
"""


def new_thread(client):
    return client.threads.create()["thread_id"]


def begin_slow(client, seconds, workflow="slow"):
    thread = new_thread(client)
    return thread, client.runs.create(thread, workflow, input={"label": "a", "seconds": seconds})["run_id"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "stopped"])
def test_running_queued_and_delayed_runs_finish_after_a_restart(superstep, how):
    client = superstep.load("slow", "loop", CALLS_SLOW).start().client()
    (thread, running), nested = begin_slow(client, 2), begin_slow(client, 2, "caller")
    queued = client.runs.create(thread, "slow", input={"label": "b", "seconds": 0}, multitask_strategy="enqueue")
    delayed = client.runs.create(None, "loop", input={"target": 2}, after_seconds=2)
    superstep.stop(how)
    superstep.start()

    assert client.runs.join(thread, queued["run_id"])["log"] == ["begin:a", "finish:a", "begin:b", "finish:b"]
    assert client.runs.join(thread, running)["log"] == ["begin:a", "finish:a"]
    assert client.runs.join(*nested)["log"] == ["before", "begin:a", "finish:a"]
    assert client.runs.join(delayed["thread_id"], delayed["run_id"]) == {"target": 2, "count": 2}
    assert client.threads.get(thread)["status"] == "idle"


def test_a_long_loop_goes_on_from_where_it_was_killed(superstep):
    client = superstep.load("loop").start().client()
    thread = new_thread(client)
    run = client.runs.create(thread, "loop", input={"target": 8000}, config={"recursion_limit": 8001})
    superstep.crash_and_restart()
    assert client.runs.join(thread, run["run_id"]) == {"target": 8000, "count": 8000}
    assert client.threads.get_state(thread)["metadata"]["step"] == 8000


def test_an_acknowledged_cancel_stays(superstep):
    client = superstep.load("slow").start().client()
    (thread, cancelled), witness = begin_slow(client, 600), begin_slow(client, 1)
    client.runs.cancel(thread, cancelled)
    superstep.crash_and_restart()
    client.runs.join(*witness)
    assert client.runs.get(thread, cancelled)["status"] == "interrupted"
    assert client.threads.get(thread)["status"] == "interrupted"


def test_a_paused_thread_resumes_on_its_version_and_new_input_takes_the_latest(superstep):
    client = superstep.load("example").start().client()
    thread = new_thread(client)
    [asked] = client.runs.wait(thread, "example", input=REFUND)["__interrupt__"]
    renamed = (FIXTURES / "example.yaml").read_text().replace("ask", "review").replace("Đã duyệt", "Sẽ")
    superstep.load(renamed).crash_and_restart()

    assert client.runs.wait(thread, "example", command={"resume": {asked["id"]: True}})["answer"] == APPROVED
    assert client.runs.wait(thread, "example", input=REFUND)["__interrupt__"][0]["value"]["node"] == "review"


def test_a_paused_sub_workflow_hands_up_its_output_or_its_error(superstep):
    client = superstep.load("parent", "child").start().client()
    finishing, failing = new_thread(client), new_thread(client)
    client.runs.wait(finishing, "parent", input={"topic": "tea"})
    superstep.load(ASKS_THEN_FAILS)
    until(lambda: "Go on?" in str(client.runs.wait(failing, "parent", input={"topic": "tea"})))
    superstep.crash_and_restart()

    assert client.runs.wait(finishing, "parent", command={"resume": True})["log"] == ["open", "close:published"]
    failed = client.runs.wait(failing, "parent", command={"resume": True}, raise_error=False)
    assert failed == {"__error__": {"error": "WorkflowError", "message": "refused"}}
