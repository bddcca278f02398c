"""`check`, `run`, `import`, `user` and `token`."""

import json

import pytest

from harness import FIXTURES, refusal, until

BROKEN = """id: broken
state: {text: {type: string}}
nodes:
  a: {type: set, updte: {}}
  b: {type: fail, message: "{{ state.txt }}"}
edges: [{from: __start__, to: c}]
"""
FORM = """
id: form
state: {amount: {type: integer}}
nodes:
  ask:
    type: human
    question: How much?
    form: {amount: {type: integer}}
    approvers: [lead@example.com]
    update: {amount: "{{ result.answer.amount }}"}
edges: [{from: __start__, to: ask}]
"""


def run(embedded, source, given="{}", **options):
    return embedded.cli("run", embedded.file(source), "--input", given, **options)


def test_check_names_every_error_with_its_place(embedded):
    file = embedded.file(BROKEN)
    checked = embedded.cli("check", file, check=False)
    assert checked.returncode == 1
    assert checked.stderr.splitlines() == [
        f"{file}:4:18: unknown key `updte`; did you mean `update`?",
        f"{file}:5:28: unknown field `txt`; did you mean `text`?",
        f"{file}:6:31: unknown node `c`; the nearest is `__end__`",
    ]


def test_check_finds_sub_workflows_beside_a_file_and_needs_no_database(embedded):
    assert embedded.cli("check", FIXTURES / "parent.yaml").stdout == "parent is valid\nchild is valid\n"
    assert not (embedded.folder / "data").exists()


def test_a_file_in_another_encoding_is_named(embedded):
    file = embedded.folder / "wide.yaml"
    file.write_text(FORM, encoding="utf-16")
    assert "wide.yaml is not UTF-8" in embedded.cli("check", file, check=False).stderr


def test_run_prints_the_final_state_and_leaves_nothing(embedded):
    assert json.loads(run(embedded, "loop", '{"target": 3}').stdout) == {"target": 3, "count": 3}
    assert list(embedded.folder.iterdir()) == []


def test_run_asks_on_the_terminal_also_inside_a_sub_workflow(embedded):
    done = run(embedded, "parent", '{"topic": "tea"}', stdin="Đồng ý\n")
    assert "Publish Draft on tea?" in done.stderr
    assert json.loads(done.stdout)["verdict"] == "published"


def test_run_asks_parallel_questions_in_turn(embedded):
    assert json.loads(run(embedded, "committee", stdin="true\nno\n").stdout) == {
        "finance_ok": True,
        "legal_ok": False,
        "passed": False,
    }


def test_run_asks_again_when_an_answer_does_not_fit_the_form(embedded):
    done = run(embedded, FORM, stdin='{"amount": "ten"}\n{"amount": 10}\n')
    assert "`amount` must be of type integer" in done.stderr
    assert json.loads(done.stdout) == {"amount": 10}


@pytest.mark.parametrize(
    ("source", "given", "cause"),
    [
        ("failing", '{"reason": "no stock"}', "WorkflowError: Failed: no stock"),
        ("loop", '{"target": "three"}', "`target` must be of type integer"),
        ("loop", "[1]", "expected an object"),
        ("interview", "{}", "standard input has ended"),
    ],
)
def test_run_fails_with_the_cause(embedded, source, given, cause):
    failed = run(embedded, source, given, check=False)
    assert (failed.returncode != 0, failed.stdout) == (True, "")
    assert cause in failed.stderr


def test_import_takes_any_order_and_saves_only_changes(superstep):
    files = [FIXTURES / "parent.yaml", FIXTURES / "child.yaml"]
    assert superstep.cli("import", *files).stdout == "child: saved as version 1\nparent: saved as version 1\n"
    edited = superstep.file(files[1].read_text().replace("Draft on", "Notes on"))
    assert (
        superstep.cli("import", files[0], edited).stdout
        == "child: saved as version 2\nparent: unchanged at version 1\n"
    )


def test_import_saves_nothing_if_one_file_is_broken(superstep):
    assert superstep.cli("import", FIXTURES / "loop.yaml", superstep.file(BROKEN), check=False).returncode == 1
    assert "no workflow `loop`" in superstep.cli("token", "create", "--workflow", "loop", check=False).stderr


def test_import_refuses_a_cycle_through_a_saved_workflow(embedded):
    calls_parent = (
        "id: child\nstate: {}\nnodes: {n: {type: workflow, workflow: parent}}\nedges: [{from: __start__, to: n}]"
    )
    assert (
        "calls itself"
        in embedded.load("parent", "child").cli("import", embedded.file(calls_parent), check=False).stderr
    )


def test_a_running_server_sees_imports_and_revocations(superstep):
    key = superstep.start().token("example")
    client = superstep.client(key)
    assert client.assistants.get("example")["version"] == 1
    superstep.load((FIXTURES / "example.yaml").read_text().replace("Xin chào!", "Chào!"))
    until(lambda: client.runs.wait(None, "example", input={"message": "hi"})["answer"].startswith("Chào!"))

    [listed] = [line for line in superstep.cli("token", "list").stdout.splitlines() if key[:10] in line]
    superstep.cli("token", "revoke", listed.split("\t")[0])
    with superstep.http(key) as http:
        refused = until(lambda: http.get("/api/lg/info"), lambda response: response.status_code != 200)
    assert refusal(refused) == (401, "AUTH_TOKEN_INVALID")


def test_users_are_unique_and_their_secrets_are_stored_hashed(embedded):
    embedded.cli("user", "add", "An@Example.com", "--role", "editor", "--password-stdin", stdin="correct horse\n")
    assert "already" in embedded.cli("user", "add", "an@example.com", "--role", "viewer", check=False).stderr
    assert embedded.cli("user", "list").stdout == "an@example.com\teditor\n"
    key = embedded.cli("token", "create", "--user", "an@example.com").stdout.strip()
    stored = b"".join(file.read_bytes() for file in (embedded.folder / "data").iterdir())
    assert b"$argon2id$" in stored
    assert b"correct horse" not in stored
    assert key.encode() not in stored
