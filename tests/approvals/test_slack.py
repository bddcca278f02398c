"""Slack, against a stand-in."""

import itertools
import json
from functools import partial

from asking import Person, at_once, human, refund, workflow
from harness import ADMIN, refusal, until
from support import column

REFUNDS = [{"connection": "slack", "to": "#refunds"}]


def outcome(slack, message):
    until(lambda: not slack.buttons(message))
    return message["blocks"][-1]["text"]["text"]


def test_only_a_linked_approver_decides_and_only_with_a_fresh_signature(superstep, start, slack):
    admin = start(refund(channels=REFUNDS, approvers=["role:admin"]))
    viewer = Person(superstep, superstep.user("viewer@example.com", "viewer"))
    slack.connect(admin).link(viewer, "UVIEWER")
    code = slack.code_of(admin)
    assert "now answers as admin" in slack.command("UADMIN", f"link `{code.upper()}`").json()["text"]
    assert "no valid code" in slack.command("UOTHER", f"link {code}").json()["text"]
    assert column(admin.get("chat-accounts")["items"], "name") == ["uadmin"]
    thread, id = admin.pause()
    message = slack.message()
    approve = slack.buttons(message)["Approve"]

    for signing in [{"secret": "wrong"}, {"age": 301}]:
        assert refusal(slack.press("UADMIN", approve, **signing)) == (401, "AUTH_TOKEN_INVALID")
    slack.press("UOTHER", approve)
    slack.press("UVIEWER", approve)
    assert ["not linked" in slack.told[0], "not yours" in slack.told[1]] == [True, True]
    assert admin.question(id)["status"] == "open"

    for _ in range(2):
        assert slack.press("UADMIN", approve).is_success
    assert slack.told[2:] == [f"This question is closed. Approved by {ADMIN} in Slack."]
    assert (admin.values(thread)["log"], admin.values(thread)["result"]["by"]) == (["paid"], ADMIN)
    assert outcome(slack, message) == f"Approved by {ADMIN} in Slack."

    admin.http.delete("/api/chat-accounts/slack").raise_for_status()
    slack.press("UADMIN", approve)
    assert "not linked" in slack.told[-1]


def test_twenty_answers_at_once_under_each_strategy_pay_once_and_leave_the_next_question(start, slack, service):
    nodes = {
        "ask": human(channels=[{"connection": "slack"}]),
        "pay": {"type": "http", "method": "POST", "url": service.url},
    }
    admin = start(workflow("refund", nodes | {"next": human()}, ["__start__>ask", "ask>pay", "pay>next"]))
    slack.connect(admin).link(admin, "UADMIN")
    for count, strategy in enumerate(["reject", "enqueue", "interrupt", "rollback"], 1):
        thread, id = admin.pause()
        approve = slack.buttons(slack.message(0))["Approve"] if count == 1 else {"action_id": f"{id}:0"}
        resume = partial(admin.run, thread, "refund", command={"resume": {id: True}}, multitask_strategy=strategy)
        ways = [resume, partial(admin.answer, id), partial(slack.press, "UADMIN", approve)]
        replies = at_once(*itertools.islice(itertools.cycle(ways), count, count + 20))
        assert {reply.status_code for reply in replies} <= {200, 409}
        admin.settled(thread)
        assert (len(service.requests), column(admin.inbox(thread_id=thread), "node")) == (count, ["next"])
        assert len(admin.get("audit", q=id)["items"]) == 1
        assert set(column(admin.get(f"lg/threads/{thread}/runs", limit=50), "status")) == {"success"}


def test_choices_and_the_dialog(alone, slack):
    admin = alone(refund(channels=REFUNDS, choices=["half", 100]))
    slack.connect(admin).link(admin, "UADMIN")
    chosen, _ = admin.pause()
    slack.press("UADMIN", slack.buttons(slack.message())["100"])
    assert admin.values(chosen)["result"]["answer"] == 100

    written, _ = admin.pause()
    slack.press("UADMIN", slack.buttons(slack.message(1))["Write an answer"])
    assert slack.submit("UADMIN", "not approved", "too late").content == b""
    assert {"answer": "not approved", "approved": False, "comment": "too late"}.items() <= admin.values(written)[
        "result"
    ].items()
    assert "closed" in slack.submit("UADMIN", "yes", None).json()["errors"]["answer"]


def test_markup_stays_text_and_what_does_not_fit_cannot_be_approved_unseen(alone, slack):
    admin = alone(refund(channels=REFUNDS))
    slack.connect(admin)
    admin.pause(given="<!channel> <https://example.com|*here*> & more")
    message = slack.message()
    assert message["blocks"][0]["text"]["type"] == "plain_text"
    assert "Pay &lt;!channel&gt; &lt;https://example.com|*here*&gt; &amp; more?" in message["text"]
    assert "<!channel>" not in json.dumps(message)
    _, id = admin.pause(given="<😀" * 5000)
    assert slack.buttons(slack.message(1)) == {}
    assert f"/inbox?question={id}" in json.dumps(slack.message(1))


def test_new_input_and_deletion_withdraw_the_message(superstep, start, slack):
    admin = start(refund(channels=REFUNDS))
    slack.connect(admin)
    thread, _ = admin.pause()
    first = slack.message()
    admin.run(thread, "refund", input={"given": "B2"})
    second = slack.message(1)
    admin.http.delete(f"/api/lg/threads/{thread}")
    assert [outcome(slack, message).split(":")[0] for message in [first, second]] == ["Withdrawn"] * 2
    until(lambda: superstep.sql("SELECT (SELECT count(*) FROM chat_messages) + (SELECT count(*) FROM outbox)") == "0")


def test_a_429_is_waited_out_and_failures_are_shown(embedded, alone, slack):
    lost = refund("lost", channels=[{"connection": "slack", "to": "#missing"}, {"connection": "gone"}])
    admin = alone(refund(channels=REFUNDS), lost)
    slack.connect(admin).refusals.append(slack.TOO_FAST)
    admin.pause()
    slack.message()
    assert slack.posted_at[1] - slack.posted_at[0] >= 2

    admin.pause("lost")
    failed = until(
        lambda: admin.get("failed-deliveries")["items"], lambda items: column(items, "workflow_id") == ["lost"] * 2
    )
    errors = {item["connection"]: item["error"] for item in failed}
    assert ["channel_not_found" in errors["slack"], "no connection named `gone`" in errors["gone"]] == [True, True]
    admin.http.post(f"/api/failed-deliveries/{failed[0]['id']}/retry").raise_for_status()
    admin.http.delete(f"/api/failed-deliveries/{failed[1]['id']}").raise_for_status()
    assert column(admin.get("failed-deliveries")["items"], "id") == [failed[0]["id"]]
    assert refusal(embedded.http(embedded.token("lost")).get("/api/failed-deliveries")) == (403, "PERMISSION_DENIED")

    assert "superstep in Shop" in admin.http.post("/api/connections/slack/test").json()["message"]
    assert "has not linked" in admin.http.post("/api/channels/slack/test").json()["message"]
    assert admin.http.post("/api/channels/slack/test", json={"to": "#refunds"}).json()["ok"]
    assert "test message" in slack.messages[-1]["text"]
