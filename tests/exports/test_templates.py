"""Each bundled template's export, as a user would install it."""

import sys

import pytest

from harness import ROOT
from peers.service import Answer

from .comparison import assert_same, lint, play_in_process, play_on_server, run_in
from .stage import Stage, calls, says

DOCUMENTS = {
    "hours": {"source": "hours.md", "text": "We open at nine."},
    "refunds": {"text": "Refunds take five days."},
}
REFUND = {"order_id": "A/1", "amount": 20, "reason": "late"}


def asking(*texts):
    return [{"messages": [{"role": "user", "content": text}]} for text in texts]


# For each template: a scenario, the model's replies, the shop's answers, and words that the last output must hold.
CASES = {
    "chat": ({"inputs": asking("Hi", "Xin chào")}, [says("Hello"), says("Chào bạn")], [], "Chào bạn"),
    "document-qa": (
        {"inputs": asking("How long do refunds take?"), "documents": DOCUMENTS},
        [says("Five days.")],
        [],
        "'passages': [{'text': 'Refunds take five days.'}, {",
    ),
    "draft-and-review": ({"inputs": [{}], "answers": ["Closed on Sunday.", "ok"]}, [], [], "hours. Closed on Sunday."),
    "map-reduce": ({"inputs": [{}, {"texts": ["Đỏ đỏ", "xanh"]}]}, [], [], "{'word': 'đỏ', 'count': 2}"),
    "support-agent": (
        {"inputs": asking("Refund A/1"), "documents": DOCUMENTS, "answers": [{"decisions": [{"type": "approve"}]}]},
        [
            calls(("look_up_order", {"order_id": "A/1"}), ("search_documents", {"query": "refunds"})),
            calls(("refund", REFUND)),
            says("Refunded."),
        ],
        [Answer({"total": 20}), Answer({"paid": True})],
        '{"paid":true}',
    ),
}


@pytest.mark.parametrize("template", sorted((ROOT / "templates").glob("*.yaml")), ids=lambda path: path.stem)
def test_it_installs_passes_its_checks_and_does_the_same(embedded, model, service, template):
    stage, project = Stage(embedded, model, service), embedded.folder / "project"
    embedded.cli("import", template)
    embedded.cli("export", template.stem, "--out", project)
    python, uv = project / ".venv" / "bin" / "python", [sys.executable, "-m", "uv", "--quiet"]
    run_in(project, *uv, "venv", "--python", sys.executable)
    run_in(project, *uv, "pip", "install", "--python", python, "-e", ".[dev]")
    lint(project, python)
    assert " passed" in run_in(project, python, "-m", "pytest", env=embedded.env)

    scenario, replies, answers, words = CASES[template.stem]
    plays, client = [{"workflow": template.stem} | scenario], embedded.start().client()
    for key, value in scenario.get("documents", {}).items():
        client.store.put_item(["documents"], key, value, headers={"X-Workflow-Store": template.stem})
    ours = stage.observe(lambda: play_on_server(embedded.url, embedded.admin_key, plays), replies, answers)
    assert words in str(ours["runs"][-1])
    assert_same(ours, stage.observe(lambda: play_in_process(project, plays, stage.env, python), replies, answers))
