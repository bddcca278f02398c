"""The inbox's API, and who may see and answer what."""

import uuid

from asking import Person, human, refund, workflow
from harness import ADMIN, refusal, until
from support import column

DENIED, MISSING = (403, "PERMISSION_DENIED"), (404, "APPROVAL_NOT_FOUND")
LEAD = "lead@example.com"


def test_an_answer_continues_the_thread_and_leaves_a_record(superstep, start):
    admin, app = start(refund()), Person(superstep, superstep.token("refund"))
    thread, id = app.pause()
    [item] = admin.inbox()
    expected = {"id": id, "workflow_id": "refund", "thread_id": thread, "node": "ask", "question": "Pay A1?"}
    assert expected.items() <= item.items()
    assert app.inbox() == [item]
    assert admin.get("approvals/count") == {"open": 1}

    assert refusal(admin.answer(id, None)) == (422, "VALIDATION_ERROR")
    assert admin.answer(id, "đồng ý", comment="a\0b").json()["status"] == "approved"
    result = {"answer": "đồng ý", "approved": True, "comment": "a\0b", "by": ADMIN, "expired": False}
    assert app.values(thread) == {"given": "A1", "result": result, "log": ["paid"]}
    assert (admin.inbox(), admin.get("approvals/count")) == ([], {"open": 0})
    [decided] = admin.inbox(status="decided")
    assert {"answer": "đồng ý", "comment": "a\0b", "by": ADMIN, "via": "inbox"}.items() <= decided["decision"].items()
    [entry] = admin.get("audit", action="question")["items"]
    assert (entry["actor"], entry["action"], entry["details"]["id"]) == (ADMIN, "question.answered", id)


def test_pages_and_filters(start):
    admin = start(refund(), refund("named", approvers=["role:admin", ADMIN]))
    asked = [admin.pause(name) for name in ["refund", "named"] * 3 + ["refund"]]
    seen, page = [], {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = admin.get("approvals", limit=3, cursor=page["next_cursor"])
        seen += column(page["items"], "id")
    assert seen == [id for _, id in reversed(asked)]
    assert column(admin.inbox(workflow_id="named"), "id") == seen[1::2]
    assert column(admin.inbox(thread_id=asked[1][0]), "id") == [asked[1][1]]
    assert admin.get("approvals/count") == {"open": 7}
    for bad in ["limit=0", "status=any", "cursor=x", "colour=red"]:
        assert refusal(admin.http.get(f"/api/approvals?{bad}")) == (422, "VALIDATION_ERROR")


def test_without_approvers_whoever_sees_the_thread_answers(superstep, start):
    start(refund(), refund("other"))
    app, stranger = (Person(superstep, superstep.token(name)) for name in ["refund", "other"])
    viewer, editor = (Person(superstep, superstep.user(f"{role}@example.com", role)) for role in ["viewer", "editor"])
    for role in ["viewer", "editor"]:
        superstep.cli("user", "share", f"{role}@example.com", "--workflow", "refund", "--access", "edit")
    customer = Person(superstep, app.http.post("/api/end-user-tokens", json={"user": "u"}).json()["token"])
    _, id = customer.pause()
    for outsider in [stranger, viewer]:
        assert (outsider.inbox(), refusal(outsider.answer(id))) == ([], MISSING)
    assert refusal(customer.http.get("/api/approvals")) == DENIED
    assert column(until(editor.inbox), "id") == column(app.inbox(), "id") == [id]
    assert editor.answer(id).is_success


def test_a_named_approver_sees_only_the_question_and_nobody_gets_round_them(superstep, start):
    admin = start(refund(approvers=["Lead@Example.com"]))
    lead, app = Person(superstep, superstep.user(LEAD, "viewer")), Person(superstep, superstep.token("refund"))
    thread, id = app.pause()
    for other in [app, admin]:
        assert other.inbox() == []
        assert column(other.inbox(status="reserved"), "can_answer") == [False]
        assert refusal(other.answer(id)) == DENIED
        assert refusal(other.run(thread, "refund", command={"resume": True})) == DENIED

    forged = {"result": {"approved": True}}
    for target in [thread, str(uuid.uuid4())]:
        for command in [{"goto": "pay"}, {"update": forged}]:
            assert refusal(app.run(target, "refund", command=command)) == DENIED
    assert (
        refusal(app.http.post(f"/api/lg/threads/{thread}/state", json={"values": forged, "as_node": "ask"})) == DENIED
    )
    assert refusal(app.http.post(f"/api/lg/threads/{thread}/copy")) == DENIED
    prefilled = {
        "metadata": {"graph_id": "refund"},
        "supersteps": [{"updates": [{"values": forged, "as_node": "ask"}]}],
    }
    assert refusal(app.http.post("/api/lg/threads", json=prefilled)) == DENIED
    assert "result" not in app.run(uuid.uuid4(), "refund", input=forged).json()

    assert lead.question(id)["run_id"] is None
    assert lead.http.get(f"/api/lg/threads/{thread}").status_code == 404
    assert lead.http.get("/api/lg/assistants/refund").status_code == 404
    assert lead.answer(id).is_success
    assert app.values(thread)["result"]["by"] == LEAD
    assert column(lead.inbox(status="decided"), "id") == [id]
    [approved] = [state for state in app.history(thread) if state["next"] == ["pay"]]
    assert refusal(app.run(thread, "refund", checkpoint_id=approved["checkpoint"]["checkpoint_id"])) == DENIED
    assert app.values(thread)["log"] == ["paid"]


def test_a_run_queued_from_the_latest_checkpoint_does_not_repeat_what_was_approved(superstep, start):
    admin = start(refund(approvers=["role:admin"], pay={"type": "wait", "seconds": 0.5}))
    app = Person(superstep, superstep.token("refund"))
    thread, id = app.pause()
    admin.answer(id)
    paying = until(lambda: app.get(f"lg/threads/{thread}/state"), lambda state: state["next"] == ["pay"])
    app.run(thread, "refund", checkpoint_id=paying["checkpoint"]["checkpoint_id"], multitask_strategy="enqueue")
    assert "fork" not in [state["metadata"]["source"] for state in app.history(thread)]


def test_a_form_is_checked_and_a_refused_answer_leaves_the_question_open(start):
    admin = start(refund(form={"amount": {"type": "number"}}))
    thread, id = admin.pause()
    assert "`amount` must be of type number" in admin.answer(id, {"amount": "9"}).json()["error"]["message"]
    assert admin.answer(id, {"amount": 9}).json()["status"] == "answered"
    assert admin.values(thread)["result"]["answer"] == {"amount": 9}


def test_the_inbox_follows_copies_updates_rollbacks_and_deletions(superstep, start):
    slow = {"type": "wait", "seconds": 60}
    admin = start(
        refund(pay=slow), workflow("both", {"ask": human(), "slow": slow}, ["__start__>ask", "__start__>slow"])
    )
    thread, id = admin.pause()
    copy = admin.http.post(f"/api/lg/threads/{thread}/copy").json()["thread_id"]
    [copied] = admin.inbox(thread_id=copy)
    assert copied["id"] == admin.get(f"lg/threads/{copy}/state")["interrupts"][0]["id"] != id
    admin.http.post(f"/api/lg/threads/{copy}/state", json={"values": {"given": "B2"}, "as_node": "pay"})
    assert admin.question(copied["id"])["status"] == "withdrawn"

    def roll_back(thread, run):
        admin.http.post(f"/api/lg/threads/{thread}/runs/{run}/cancel?action=rollback").raise_for_status()

    roll_back(thread, admin.answer(id).json()["resumed_run_id"])
    assert column(admin.inbox(), "id") == [id]
    busy = admin.run(uuid.uuid4(), "both", "runs", input={}).json()
    [asked] = until(lambda: admin.inbox(workflow_id="both"))
    roll_back(busy["thread_id"], busy["run_id"])
    assert admin.question(asked["id"])["status"] == "withdrawn"

    for each in [thread, copy, busy["thread_id"]]:
        admin.http.delete(f"/api/lg/threads/{each}")
    assert superstep.sql("SELECT count(*) FROM questions") == "0"
