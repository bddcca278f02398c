"""What a command's update, `__end__` and `__copy__` leave in the state and the history."""

import asyncio
import json

import pytest

from support import REFUND, column, interrupt_ids, pick, thread_status, thread_values

pytestmark = pytest.mark.full


async def test_a_commands_update_outlasts_a_run_with_nothing_to_do(client, thread):
    await client.runs.wait(thread, "reducers", input={"total": 0})
    await client.runs.wait(thread, "reducers", command={"update": {"note": "kept"}})
    assert (await client.threads.get_history(thread))[0]["values"]["note"] == "kept"
    assert (await client.runs.wait(thread, "reducers", input={"total": 0}))["note"] == "kept"


async def test_ending_a_superstep_keeps_what_finished(client, thread):
    asked = interrupt_ids(await client.runs.wait(thread, "committee", input={}))
    await client.runs.wait(thread, "committee", command={"resume": {asked["legal"]: True}})
    await client.threads.update_state(thread, None, as_node="__end__")
    assert (await thread_values(client, thread), await thread_status(client, thread)) == ({"legal_ok": True}, "idle")


async def test_copy_forks_and_may_edit_the_fork(client, thread):
    await client.runs.wait(thread, "example", input=REFUND)
    reading = (await client.threads.get_state(thread))["parent_checkpoint"]
    await client.threads.update_state(thread, None, as_node="__copy__", checkpoint=reading)
    copy = await client.threads.get_state(thread)
    assert (copy["metadata"]["source"], copy["values"], copy["next"]) == ("fork", REFUND, ["read"])
    await client.threads.update_state(thread, [[{"order_id": "B2"}, "read"]], as_node="__copy__", checkpoint=reading)
    history = await client.threads.get_history(thread, limit=2)
    assert column(column(history, "metadata"), "source") == ["update", "fork"]
    assert pick(history[0], "values", "next") == {"values": {**REFUND, "order_id": "B2"}, "next": ["ask"]}


async def test_a_threads_stream_tells_of_an_update_with_the_whole_state(client, http, thread):
    await client.runs.wait(thread, "example", input=REFUND)
    async with http.stream("GET", f"/threads/{thread}/stream?stream_modes=state_update") as stream:
        told = asyncio.ensure_future(anext(line async for line in stream.aiter_lines() if line.startswith("data:")))
        # The reference begins to listen some time after it has sent the headers.
        while not told.done():
            await client.threads.update_state(thread, {"order_id": "B2"}, as_node="read")
            await asyncio.wait([told], timeout=0.5)
    update = json.loads(told.result().removeprefix("data:"))
    saved = await client.threads.get_state(thread, checkpoint=update["state"]["checkpoint"])
    assert update["thread_id"] == thread
    keys = ("values", "next", "checkpoint_id", "parent_checkpoint", "interrupts")
    assert pick(update["state"], *keys) == pick(saved, *keys)
    assert column(update["state"]["tasks"], "path") == [["__pregel_pull", "ask"]]
