"""Races, stale answers, restarts and cancels: a question is answered exactly once."""

import json
import random
import signal
import time
import uuid
from functools import partial

from asking import Person, at_once, human, refund, workflow
from harness import ADMIN, refusal, until
from peers.service import calls, says
from support import column

DECIDED = (409, "APPROVAL_ALREADY_DECIDED")


def test_a_page_that_is_out_of_date_changes_nothing(start, service):
    admin = start(refund(pay={"type": "http", "method": "POST", "url": service.url}))
    thread, id = admin.pause()
    seen = admin.get(f"lg/threads/{thread}/state")["checkpoint"]
    admin.answer(id)
    values, history = admin.values(thread), admin.history(thread)
    assert admin.run(thread, "refund", command={"resume": "yes"}, checkpoint=seen).json() == values
    assert (admin.history(thread), len(service.requests)) == (history, 1)


def test_two_parallel_questions_answered_moments_apart(start):
    admin, pauses = start("committee"), random.Random(7)
    thread, first, second = admin.pause("committee")
    admin.answer(first)
    admin.settled(thread)
    assert (
        column(admin.inbox(), "id") == column(admin.get(f"lg/threads/{thread}/state")["interrupts"], "id") == [second]
    )

    def decide(pause):
        thread, first, second = admin.pause("committee")
        answers = at_once(lambda: admin.answer(first), lambda: time.sleep(pause) or admin.answer(second))
        return [answer.status_code for answer in answers], admin.finished(thread)["passed"]

    for _ in range(10):
        assert at_once(*(partial(decide, pauses.uniform(0, 0.05)) for _ in range(10))) == [([200, 200], True)] * 10


def test_a_loop_asks_under_new_ids_and_a_stale_answer_has_no_effect(start):
    again = {"from": "ask", "to": "ask", "when": "state.log | length < 3"}
    admin = start(workflow("loop", {"ask": human(update={"log": ["{{ result.answer }}"]})}, ["__start__>ask", again]))
    thread, first = admin.pause("loop")
    ids = []
    for word in "abc":
        [item] = until(admin.inbox)
        ids.append(item["id"])
        assert admin.answer(item["id"], word).is_success
        admin.settled(thread)
        assert refusal(admin.answer(first, "stale")) == DECIDED
        admin.run(thread, "loop", command={"resume": {first: "stale"}}).raise_for_status()
    assert (len(set(ids)), admin.values(thread)["log"]) == (3, list("abc"))


def test_an_unknown_or_answered_id_changes_nothing_and_the_inbox_says_who_decided(superstep, start):
    admin, app = start(refund()), Person(superstep, superstep.token("refund"))
    thread, id = app.pause()
    for unknown in ["0" * 32, "nonsense"]:
        assert refusal(admin.answer(unknown)) == (404, "APPROVAL_NOT_FOUND")
    assert column(app.run(thread, "refund", command={"resume": {"0" * 32: True}}).json()["__interrupt__"], "id") == [id]
    rejected = admin.run(thread, "refund", command={"resume": False}).json()
    late = app.answer(id)
    assert refusal(late) == DECIDED
    assert {"status": "rejected", "by": ADMIN, "via": "api"}.items() <= late.json()["error"]["details"].items()
    assert app.run(thread, "refund", command={"resume": True}).json() == rejected


def test_a_run_without_a_thread_is_finished_in_the_inbox_and_calls_its_webhook(superstep, start, service):
    admin = start(refund())
    superstep.client().runs.wait(None, "refund", input={"given": "A1"}, webhook=service.url, metadata={"ticket": 7})
    [item] = admin.inbox()
    admin.answer(item["id"])
    [last] = until(lambda: [call.json for call in service.requests if call.json["values"]["log"] == ["paid"]])
    assert (last["status"], last["metadata"]["ticket"]) == ("success", 7)


def test_new_input_withdraws_and_a_fork_asks_again(start):
    admin = start(refund())
    thread, first = admin.pause()
    [second] = column(admin.run(thread, "refund", input={"given": "B2"}).json()["__interrupt__"], "id")
    assert column(admin.inbox(), "question") == ["Pay B2?"]
    assert admin.answer(first).json()["error"]["details"]["status"] == "withdrawn"

    before = admin.get(f"lg/threads/{thread}/state")["checkpoint"]
    admin.answer(second)
    assert admin.values(thread)["log"] == ["paid"]
    admin.run(thread, "refund", checkpoint=before)
    [third] = admin.inbox()
    assert (third["question"], admin.question(second)["status"]) == ("Pay B2?", "approved")
    admin.answer(third["id"], False)
    assert admin.values(thread)["log"] == []
    assert ["paid"] in [state["values"].get("log") for state in admin.history(thread)]


def test_after_a_restart_and_an_edit_a_sub_workflow_hands_up_its_output_or_its_error(superstep, start):
    edges = ["__start__>ask", {"from": "ask", "to": "stop", "when": "not state.result.approved"}]
    child = workflow("child", {"ask": human(), "stop": {"type": "fail", "message": "refused"}}, edges)
    admin = start(child, workflow("parent", {"call": {"type": "workflow", "workflow": "child"}}, ["__start__>call"]))
    (good, yes), (bad, no) = admin.pause("parent"), admin.pause("parent")
    renamed = human(update={"result": "new version"})
    superstep.load(workflow("child", {"renamed": renamed}, ["__start__>renamed"])).crash_and_restart()
    admin = Person(superstep)
    assert column(admin.inbox(), "node") == ["ask", "ask"]
    assert admin.answer(yes).is_success
    assert admin.answer(no, False).is_success
    assert admin.values(good)["result"]["approved"] is True
    assert admin.settled(bad)["status"] == "error"
    assert "refused" in admin.get(f"lg/threads/{bad}/state")["tasks"][0]["error"]


def test_each_decision_reaches_its_own_tool_call(superstep, start, model):
    tool = {"name": "pay", "parameters": {"sum": {"type": "integer"}}, "node": {"type": "set"}}
    tool |= {"returns": "paid {{ args.sum }}", "approval": {"approvers": ["role:admin"]}}
    agent = {"type": "agent", "model": "openai:any", "prompt": "Pay.", "tools": [tool]}
    model.connect(superstep)
    model.script += [calls(*((f"c{n}", "pay", {"sum": n}) for n in [1, 2, 3])), says("Done.")]
    admin = start(workflow("agent", {"agent": agent}, ["__start__>agent"]))
    thread, id = admin.pause("agent")
    assert admin.question(id)["question"] == "Run pay, pay, pay?"
    decisions = [{"type": "reject", "message": "no"}, {"type": "approve"}]
    assert refusal(admin.answer(id, {"decisions": decisions})) == (422, "VALIDATION_ERROR")
    admin.answer(
        id, {"decisions": [*decisions, {"type": "edit", "edited_action": {"name": "pay", "args": {"sum": 30}}}]}
    )
    admin.finished(thread)
    results = {message["tool_call_id"]: message["content"] for message in model.messages if message["role"] == "tool"}
    assert results == {"c1": "A person rejected this call: no", "c2": "paid 2", "c3": "paid 30"}


def ask_while_busy(start):
    """A question is open while a run still holds its thread, so an answer has to wait."""
    source = json.loads(refund())
    source["nodes"]["slow"] = {"type": "wait", "seconds": 1.5}
    source["edges"].append({"from": "__start__", "to": "slow"})
    admin = start(json.dumps(source))
    thread = admin.run(uuid.uuid4(), "refund", "runs", input={}).json()["thread_id"]
    return admin, thread, until(admin.inbox)[0]["id"]


def test_a_waiting_answer_wins_and_survives_its_runs_cancel_and_a_crash(superstep, start):
    admin, thread, id = ask_while_busy(start)
    run = admin.answer(id, comment="first").json()["resumed_run_id"]
    assert refusal(admin.answer(id, False)) == DECIDED
    admin.http.post(f"/api/lg/threads/{thread}/runs/{run}/cancel").raise_for_status()
    admin.run(thread, "refund", "runs", command={"resume": False}, multitask_strategy="enqueue").raise_for_status()
    superstep.stop(signal.SIGKILL if superstep.database_url is None else signal.SIGTERM)
    admin = Person(superstep.start())
    values = admin.finished(thread)
    assert (values["log"], values["result"]["by"], values["result"]["comment"]) == (["paid"], ADMIN, "first")
    assert len(admin.get("audit", action="question")["items"]) == 1


def test_cancelling_a_resume_that_has_not_started_asks_again(start):
    admin = start(refund())
    thread, id = admin.pause()
    run = admin.run(thread, "refund", "runs", command={"resume": True}, after_seconds=600).json()["run_id"]
    assert (admin.inbox(), refusal(admin.answer(id, False))) == ([], DECIDED)
    admin.http.post(f"/api/lg/threads/{thread}/runs/{run}/cancel").raise_for_status()
    assert admin.answer(id, False).is_success
    assert admin.values(thread)["log"] == []
