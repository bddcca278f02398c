"""Rules of the format that the conformance suite has no LangGraph twin for."""

import json

import pytest

STATE = """
state:
  log: {type: array, reducer: append}
  total: {type: number, reducer: add}
  tags: {type: object, reducer: merge}
  messages: {type: messages}
  text: {type: string}
"""


@pytest.fixture
def run(embedded):
    """Run a workflow `main`, given its nodes and edges; a `child` may be given the same way."""

    def run(main, child=None, given=None, state=STATE, answers=""):
        for name, body in [("main", main), ("child", child)]:
            if body:
                (embedded.folder / f"{name}.yaml").write_text(f"id: {name}{state}{body}")
        done = embedded.cli("run", "main.yaml", "--input", json.dumps(given or {}), stdin=answers, check=False)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr.splitlines()[-1]

    return run


def test_an_error_edge_fires_instead_of_the_others(run):
    output = run("""
nodes:
  risky: {type: fail, message: "no {{ 'stock' }}", update: {log: [never]}}
  after: {type: set, update: {log: [after]}}
  rescue: {type: set, update: {log: ["{{ error }}"]}}
edges: [{from: __start__, to: risky}, {from: risky, to: after}, {from: risky, to: rescue, on_error: true}]
""")
    assert output["log"] == [{"node": "risky", "type": "WorkflowError", "message": "no stock"}]


def test_a_timeout_is_an_error_of_its_node(run):
    slow = "nodes: {nap: {type: wait, seconds: 600, timeout_seconds: 0.05}}\nedges: [{from: __start__, to: nap}]"
    assert run(slow) == "error: TimeoutError: node `nap` took more than 0.05 s"


def test_a_retried_sub_workflow_goes_on_where_its_attempt_ended(run):
    """The first attempt times out in the wait, whose end is then nearer for each attempt that follows."""
    child = """
nodes:
  first: {type: set, update: {log: [first]}}
  nap: {type: wait, seconds: 0.3}
  last: {type: set, update: {log: [last]}}
edges: [{from: __start__, to: first}, {from: first, to: nap}, {from: nap, to: last}]
"""
    main = "nodes: {inner: {type: workflow, workflow: child, timeout_seconds: 0.1, retry: {attempts: 20}}}"
    assert run(main + "\nedges: [{from: __start__, to: inner}]", child)["log"] == ["first", "last"]


def test_only_what_a_child_added_comes_back(run):
    child = """
nodes:
  add:
    type: set
    update:
      {log: [c], total: 2, tags: {c: 1}, text: child, messages: [{role: ai, content: new}, {type: remove, id: gone}]}
edges: [{from: __start__, to: add}]
"""
    messages = [{"role": "user", "content": name, "id": name} for name in ("kept", "gone")]
    given = {"log": ["p"], "total": 40, "tags": {"p": 1}, "messages": messages}
    output = run(
        "nodes: {inner: {type: workflow, workflow: child}}\nedges: [{from: __start__, to: inner}]", child, given
    )
    output["messages"] = [message["content"] for message in output["messages"]]
    assert output == {
        "log": ["p", "c"],
        "total": 42,
        "tags": {"p": 1, "c": 1},
        "messages": ["kept", "new"],
        "text": "child",
    }


def test_each_runs_a_sub_workflow_per_item_and_each_asks_for_itself(run):
    child = """
nodes: {ask: {type: human, question: "{{ state.text }}?", update: {text: "{{ state.text }}={{ result.answer }}"}}}
edges: [{from: __start__, to: ask}]
"""
    main = """
nodes:
  inner:
    {type: workflow, workflow: child, input: {text: "{{ item }}{{ index }}"}, update: {log: ["{{ result.text }}"]}}
edges: [{from: __start__, to: inner, each: "['a', 'b', 'c']"}]
"""
    assert run(main, child, answers="x\ny\nz\n")["log"] == ["a0=x", "b1=y", "c2=z"]


def test_defaults_are_written_with_the_first_input(run):
    state = """
state:
  tone: {type: string, default: calm}
  mood: {type: string, default: x}
  log: {type: array, reducer: append, default: [d]}
"""
    nothing = "nodes: {a: {type: set}}\nedges: [{from: __start__, to: a}]"
    assert run(nothing, given={"mood": None, "log": ["i"]}, state=state) == {
        "tone": "calm",
        "mood": None,
        "log": ["d", "i"],
    }


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        ("{log: text}", "InvalidUpdateError: the reducer of `log` needs an update that is an array, not a string"),
        ("{total: '1'}", "InvalidUpdateError: the reducer of `total` needs an update that is a number, not a string"),
        ("{messages: {role: robot, content: x}}", "ValueError: unknown message role `robot`"),
        ("{text: \"{{ 1 + 'a' }}\"}", "TemplateError: "),
    ],
)
def test_a_bad_update_names_its_cause(run, update, cause):
    assert cause in run(f"nodes: {{a: {{type: set, update: {update}}}}}\nedges: [{{from: __start__, to: a}}]")
