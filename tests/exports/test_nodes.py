"""The nodes that reach outside do the same on Superstep and, exported, under `langgraph dev`."""

import email.policy
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

import servers
from harness import Superstep, until
from peers.service import KEY, Answer, Model, Service
from test_mcp import SERVER, listens

from .comparison import assert_same, lint, play_on_server, run_in
from .stage import Stage, calls, says

WORKFLOWS = sorted(Path(__file__).parent.glob("workflows/*.yaml"))


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.append((envelope.rcpt_tos, *map(mail.get, ("From", "To", "Subject")), mail.get_content().strip()))
        return "250 OK"


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    superstep = Superstep(tmp_path_factory.mktemp("nodes"))
    with ExitStack() as stack:
        stage = Stage(superstep, stack.enter_context(Model()), stack.enter_context(Service()))
        stage.inbox, stage.project = Inbox(), superstep.folder / "project"
        mail, port = Controller(stage.inbox, "127.0.0.1", servers.free_port()), servers.free_port()
        mail.start()
        stack.callback(mail.stop)
        tools = stack.enter_context(subprocess.Popen([*SERVER, str(port)]))
        stack.callback(tools.kill)
        stage.connect("tools", "mcp", url=f"http://127.0.0.1:{port}/mcp", token=KEY)
        stage.connect("own", "model", provider="openai", base_url=stage.model.url)
        stage.connect("mail", "smtp", host="127.0.0.1", port=mail.port, security="none", **{"from": "shop@example.com"})
        superstep.cli("import", *WORKFLOWS)
        superstep.cli("export", *WORKFLOWS, "--out", stage.project)
        stack.callback(superstep.start().stop, signal.SIGKILL)
        stage.exported = stack.enter_context(servers.langgraph_dev(stage.project, dict(stage.env)))
        until(lambda: listens(port))
        yield stage


def same_on_both(stage, scenario, **script):
    """The outcome on Superstep, once the export has done the same."""
    ours = stage.observe(lambda: play_on_server(stage.superstep.url, stage.superstep.admin_key, [scenario]), **script)
    exported = stage.observe(lambda: play_on_server(stage.exported.url, "unused", [scenario]), **script)
    assert_same(ours, exported)
    return ours


def test_the_project_passes_its_own_checks(stage):
    lint(stage.project)
    assert "2 passed" in stage.superstep.cli("test", *WORKFLOWS).stdout
    assert "2 passed" in run_in(stage.project, sys.executable, "-m", "pytest")
    assert not any(KEY in file.read_text() for file in stage.project.glob("**/*.py"))


def test_requests(stage):
    scenario = {"workflow": "requests", "inputs": [{"word": "đ/ .?&{{ 7 }}", "url": stage.service.url}]}
    answers = [
        Answer("busy", 503, {"Retry-After": "0"}),
        Answer({"echo": KEY}),
        Answer("", 303, {"Location": "/outside/of/the/connection"}),
        Answer("not JSON"),
        Answer([1.0]),
        *[Answer("no", 400), Answer("ok")],
        Answer(f"no order for {KEY}", 404),
    ]
    ours = same_on_both(stage, scenario, answers=answers)
    log = ours["runs"][-1]["log"]
    assert [error["type"] for error in log[3:]] == ["HttpError", "HttpError", "TimeoutError"]
    assert KEY not in str(log)
    assert [headers[0] for *_, headers in ours["requests"][2:4]] == [f"Bearer {KEY}", None]


def test_an_agent_with_every_kind_of_tool(stage):
    edit = {"type": "edit", "edited_action": {"name": "pay", "args": {"amount": 2}}}
    answers = [{"decisions": [edit, {"type": "reject", "message": "Too much"}]}, "red", "no"]
    replies = [
        calls(("pay", {"amount": 1}), ("double", {"n": 2}), ("pay", {"amount": 9}), ("pay", {"amount": "x"})),
        calls(("ask", {}), ("class", {"topic": "tea"}), ("stock", {"item": "tea"}), ("close_shop", {})),
        calls(("pay", {"amount": 3}), ("give-up", {}), ("unknown", {}), ("double", {"m": 1})),
        says("Done."),
        *[says('{"score": "high"}'), Answer("busy", 429), says('```json\n{"score": 3}\n```')],
    ]
    scenario = {"workflow": "assistant", "inputs": [{"messages": ["Help"]}], "answers": answers}
    ours = same_on_both(stage, scenario, replies=replies, answers=[Answer({"paid": True}), Answer(), Answer()])
    assert [body for _, _, body, _ in ours["requests"]] == [{"currency": "VND", "amount": 2}, None, None]
    assert ours["runs"][-1]["grade"][0] == {"score": 3}


def test_retries_mcp_forms_the_store_and_mail(stage):
    scenario = {
        "workflow": "chores",
        "inputs": [{}],
        "answers": [{"count": 2}],
        "context": {"sign": "Cửa hàng", "own": 2},
    }
    ours = same_on_both(stage, scenario, answers=[Answer(), Answer("no", 400), Answer()])
    assert [path for _, path, *_ in ours["requests"]] == ["/api/first", "/api/second", "/api/second"]
    assert ours["runs"][-1] == {"__error__": {"error": "WorkflowError", "message": "8 chores"}}
    ours, exported = stage.inbox
    assert ours == exported
