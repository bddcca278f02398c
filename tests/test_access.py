"""Roles and shares on the LangGraph API."""

import pytest
from langgraph_sdk.errors import AuthenticationError

from harness import until
from support import APPROVED, REFUND, column, fails_with

EMAIL = "an@example.com"


def workflows_of(client):
    return sorted(column(client.assistants.search(), "graph_id"))


def share(superstep, access):
    superstep.cli("user", "share", EMAIL, "--workflow", "example", "--access", access)


@pytest.mark.parametrize(
    ("role", "access", "sees_all"), [("editor", "edit", True), ("editor", "view", False), ("viewer", "edit", False)]
)
def test_a_share_lets_a_user_run_and_only_editing_shows_others_threads(superstep, role, access, sees_all):
    key = superstep.load("example", "loop").user(EMAIL, role)
    share(superstep, access)
    user, backend = superstep.start().client(key), superstep.client(superstep.token("example"))
    own, other = user.threads.create()["thread_id"], backend.threads.create()["thread_id"]
    backend.runs.wait(other, "example", input=REFUND)
    user.runs.wait(own, "example", input=REFUND)

    assert user.runs.wait(own, "example", command={"resume": True})["answer"] == APPROVED
    assert workflows_of(user) == ["example"]
    assert column(user.threads.search(), "thread_id") == ([own, other] if sees_all else [own])
    assert column(backend.threads.search(), "thread_id") == [other]
    assert superstep.client().threads.count() == 2
    with fails_with(404):
        user.runs.wait(None, "loop", input={"target": 1})


def test_unsharing_and_disabling_take_effect_on_a_running_server(superstep):
    key = superstep.load("example").user(EMAIL, "editor")
    share(superstep, "edit")
    user = superstep.start().client(key)
    assert workflows_of(user) == ["example"]
    share(superstep, "none")
    until(lambda: workflows_of(user) == [])

    superstep.cli("user", "update", EMAIL, "--disabled", "true")
    with pytest.raises(AuthenticationError):
        until(lambda: workflows_of(user), lambda _: False)


def test_rotating_a_workflow_token_loses_nothing(superstep):
    first = superstep.load("example").start().client(superstep.token("example"))
    thread = first.threads.create()["thread_id"]
    first.runs.wait(thread, "example", input=REFUND)
    second = superstep.client(superstep.token("example"))
    assert second.runs.wait(thread, "example", command={"resume": True})["answer"] == APPROVED


def test_a_thread_keeps_its_workflow_whatever_its_metadata_says(embedded):
    client = embedded.load("example", "loop").start().client()
    thread = client.threads.create(graph_id="loop")["thread_id"]
    client.runs.wait(thread, "example", input=REFUND)
    with fails_with(409):
        client.threads.update(thread, metadata={"graph_id": "loop"})
    assert client.threads.get(thread)["metadata"]["graph_id"] == "example"
