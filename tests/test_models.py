"""The llm node against a scripted provider. The providers' wire formats are tested in crates/nodes."""

import time

from peers.service import Answer, says
from peers.workflows import outcome, single

ASK = {"type": "llm", "model": "openai:m", "prompt": "{{ state.given }}"}


def test_a_missing_key_says_how_to_add_one(embedded):
    error = outcome(embedded.load(single(ASK)).start().client(), "hi")
    assert error["error"] == "ConnectionError" and "OPENAI_API_KEY" in error["message"]


def test_passing_faults_are_retried_and_no_text_is_doubled(embedded, model):
    client = model.connect(embedded).load(single(ASK)).start().client()
    model.script = [
        Answer({}, 429, {"Retry-After": "1"}),
        says("One ", "two ", reason=None),
        says("One ", "two ", "three"),
    ]
    began = time.monotonic()
    parts = client.runs.stream(None, "one", input={"given": "count"}, stream_mode="messages-tuple")
    chunks = [part.data[0] for part in parts if part.event == "messages"]
    assert "".join(chunk["content"] for chunk in chunks) == "One two three"
    assert len({chunk["id"] for chunk in chunks}) == 1 and time.monotonic() - began >= 1

    model.script = [Answer({"error": {"message": "Overloaded"}}, 503)] * 3
    assert (
        outcome(client, "hi")["message"] == "the model provider `openai` answered 503 Service Unavailable: Overloaded"
    )
    assert len(model.requests) == 6


def test_a_reply_must_fit_its_schema(embedded, model):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    node = ASK | {"schema": schema, "retry": {"attempts": 2, "backoff_seconds": 0}}
    client = model.connect(embedded).load(single(node)).start().client()
    model.script = [says('{"n": "one"}'), says('```json\n{"n": 1}\n```'), says("{}"), says("{}")]
    assert outcome(client, "{{ 7*7 }}")["json"] == {"n": 1}
    assert model.messages == [{"role": "user", "content": "{{ 7*7 }}"}]
    assert outcome(client, "again")["error"] == "OutputError"


def test_tokens_are_counted_for_each_node_and_each_run(superstep, model):
    nodes = {"first": ASK, "second": ASK}
    edges = [{"from": "__start__", "to": "first"}, {"from": "first", "to": "second"}]
    client = model.connect(superstep).load(single(ASK, nodes=nodes, edges=edges)).start().client()
    model.script = [says("a"), says("b \ud83d")]
    thread = client.threads.create()["thread_id"]
    client.runs.wait(thread, "one", input={"given": "hi"})
    tasks = [task for state in client.threads.get_history(thread) for task in state["tasks"] if task["name"] in nodes]
    assert [task["usage"] for task in tasks] == [{"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}] * 2
    assert (superstep.sql("SELECT input_tokens FROM runs"), superstep.sql("SELECT output_tokens FROM runs")) == (
        "20",
        "6",
    )
