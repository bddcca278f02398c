"""Users' data comes back as it went in, and takes room in proportion."""

import random

from support import column

AWKWARD = {
    "nul\0key": "a\0b",
    "big": 2**53 + 1,
    "most": 2**64 - 1,
    "real": 0.1 + 0.2,
    "text": "\u2028\x85\r🙂 Việt {{ 7*7 }}",
}
ECHO = """
id: echo
state: {messages: {type: messages}, turns: {type: integer, reducer: add}, scratch: {type: string}}
nodes:
  reply:
    type: set
    update: {messages: [{role: assistant, content: "{{ state.messages[-1].content | upper }}"}], turns: 1}
edges: [{from: __start__, to: reply}]
"""
THREAD_TABLES = ["threads", "thread_labels", "journal", "runs", "crons"]


def test_awkward_values_survive_a_restart_everywhere(superstep):
    client = superstep.load("interview").start().client()
    thread = client.threads.create(metadata=AWKWARD)["thread_id"]
    assistant = client.assistants.create("interview", name="a\0b", metadata=AWKWARD)["assistant_id"]
    client.runs.wait(thread, assistant, input={"colour": AWKWARD}, metadata=AWKWARD)
    client.runs.wait(thread, assistant, command={"resume": AWKWARD})
    superstep.crash_and_restart()

    [found] = client.threads.search(metadata=AWKWARD, values={"name": {"nul\0key": "a\0b"}})
    assert found["values"] == {"colour": AWKWARD, "name": AWKWARD}
    assert AWKWARD.items() <= found["metadata"].items()
    assert column(client.runs.list(thread), "metadata") == [{}, AWKWARD]
    assert column(client.assistants.search(metadata=AWKWARD), "name") == ["a\0b"]


def test_a_long_thread_grows_linearly_and_leaves_no_row_behind(superstep):
    client = superstep.load(ECHO).start().client()
    thread = client.threads.create(metadata={"customer": "c-42"})["thread_id"]
    client.crons.create_for_thread(thread, "echo", schedule="0 3 1 7 *", input={})

    def stored_after(turns):
        for _ in range(turns):
            client.runs.create(thread, "echo", input={"messages": "word " * 40})
        client.runs.wait(thread, "echo", input={"messages": "last"})
        return int(superstep.sql("SELECT SUM(LENGTH(records)) FROM journal"))

    half, whole = stored_after(199), stored_after(199)
    assert whole < 2.5 * half
    assert len(superstep.crash_and_restart().client().threads.get_state(thread)["values"]["messages"]) == 800
    client.threads.delete(thread)
    assert [superstep.sql(f"SELECT COUNT(*) FROM {table}") for table in THREAD_TABLES] == ["0"] * len(THREAD_TABLES)


def test_history_read_cold_and_in_pages_is_what_was_streamed(superstep):
    """Large replaced values force snapshots, and forks reach back across them."""
    client, rng = superstep.load(ECHO).start().client(), random.Random(7)
    thread, streamed = client.threads.create()["thread_id"], {}
    for turn in range(60):
        fork = rng.choice(list(streamed)) if streamed and rng.random() < 0.25 else None
        given = {"messages": f"turn {turn}", "scratch": str(turn) * rng.choice([1, 5000])}
        for part in client.runs.stream(thread, "echo", input=given, checkpoint_id=fork, stream_mode="checkpoints"):
            if part.event == "checkpoints":
                streamed[part.data["config"]["configurable"]["checkpoint_id"]] = part.data["values"]
    superstep.crash_and_restart()

    for checkpoint in rng.sample(list(streamed), 20):
        assert client.threads.get_state(thread, checkpoint_id=checkpoint)["values"] == streamed[checkpoint]
    read, before = [], None
    while page := client.threads.get_history(thread, limit=7, before=before):
        read += [(state["checkpoint_id"], state["values"]) for state in page]
        before = page[-1]["checkpoint"]
    assert read == list(streamed.items())[::-1]
