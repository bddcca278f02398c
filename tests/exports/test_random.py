"""Random workflows do the same on Superstep and, exported, on LangGraph. $EXPORT_WORKFLOWS says how many."""

import json
import os

import pytest

from .comparison import assert_same, lint, play_in_process, play_on_server
from .generator import family

BATCH = 250
WORKFLOWS = int(os.environ.get("EXPORT_WORKFLOWS", BATCH))


def settled(trace, workflow):
    """Without what is up to chance or to a library: the wording of an error, and which of several came first."""
    if error := trace["runs"][-1].get("__error__"):
        tasks = trace["steps"][-1]["next"] if trace["steps"] else []
        alone = len(tasks) < 2 and all(workflow["nodes"].get(name, {}).get("type") != "workflow" for name in tasks)
        worded = alone and error["error"] in ("WorkflowError", "TemplateError")
        trace["runs"][-1] = {"error": error["error"] if alone else "any", "message": worded and error["message"]}
    return trace


@pytest.mark.parametrize("first", range(0, WORKFLOWS, BATCH))
def test_every_step_is_the_same(embedded, first):
    members, seed = [], first
    while len(members) < min(BATCH, WORKFLOWS - first):
        members += family(seed)
        seed += 1
    files = [embedded.file(json.dumps(workflow)) for workflow, _ in members]
    plays, project = [scenario for _, scenario in members], embedded.folder / "project"
    embedded.cli("import", *files)
    embedded.cli("export", *files, "--out", project)
    lint(project)

    ours = play_on_server(embedded.start().url, embedded.admin_key, plays)
    exported = play_in_process(project, plays, embedded.env)
    for (workflow, scenario), file, our, their in zip(members, files, ours, exported, strict=True):
        assert_same(settled(our, workflow), settled(their, workflow), about=f"{file} {scenario}")
