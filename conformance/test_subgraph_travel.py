"""Reading, editing and replaying the checkpoints inside a subgraph."""

import pytest

from support import column, questions

pytestmark = pytest.mark.full


@pytest.fixture
async def inner(client, thread):
    """The address of the child that `parent` waits in."""
    await client.runs.wait(thread, "parent", input={"topic": "cats"})
    return (await client.threads.get_state(thread))["tasks"][0]["checkpoint"]


async def test_history_outlasts_the_subgraph(client, thread, inner):
    await client.runs.wait(thread, "parent", command={"resume": "yes"})
    history = await client.threads.get_history(thread, checkpoint=inner)
    assert column(history, "next") == [[], ["approve"], ["write"], ["__start__"]]
    written = await client.threads.get_state(thread, checkpoint=history[1]["checkpoint"])
    assert written["values"] == {"topic": "cats", "draft": "Draft on cats"}


async def test_update_changes_what_the_subgraph_asks(client, thread, inner):
    await client.threads.update_state(thread, {"draft": "An edit"}, as_node="write", checkpoint=inner)
    assert (await client.threads.get_state(thread, checkpoint=inner))["values"]["draft"] == "An edit"
    assert column(questions(await client.runs.wait(thread, "parent")), "question") == ["Publish An edit?"]
    assert (await client.runs.wait(thread, "parent", command={"resume": "yes"}))["verdict"] == "published"


async def test_replay_from_inside_asks_again(client, thread, inner):
    asking = (await client.threads.get_state(thread, checkpoint=inner))["checkpoint"]
    await client.runs.wait(thread, "parent", command={"resume": "yes"})
    again = await client.runs.wait(thread, "parent", checkpoint=asking)
    assert column(questions(again), "question") == ["Publish Draft on cats?"]
    assert (await client.runs.wait(thread, "parent", command={"resume": "no"}))["log"] == ["open", "close:dropped"]


async def test_a_subgraph_has_an_address_before_it_starts(client, thread):
    await client.runs.wait(thread, "parent", input={"topic": "cats"}, interrupt_before=["review"])
    [task] = (await client.threads.get_state(thread))["tasks"]
    assert task["checkpoint"] == {"thread_id": thread, "checkpoint_ns": f"review:{task['id']}"}
    assert (await client.threads.get_state(thread, checkpoint=task["checkpoint"]))["values"] == {}
    assert (await client.threads.get_state(thread, subgraphs=True))["tasks"][0]["state"]["values"] == {}
