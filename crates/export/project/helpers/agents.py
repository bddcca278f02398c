"""A model that uses tools. Each call is a task, so that a pause for approval or a crash repeats none."""

import asyncio
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.func import task
from langgraph.types import interrupt

from helpers.attempts import within
from helpers.errors import AgentError
from helpers.human import approves
from helpers.models import Model, Reply, calls_of, conversation
from helpers.tools import Tool
from helpers.values import as_text

_CUT_OFF = "The arguments were not complete JSON, so the tool did not run."


async def run_agent(
    model: Model,
    *,
    history: Sequence[AnyMessage] = (),
    prompt: Any = ...,
    tools: Sequence[Tool] = (),
    max_turns: int = 25,
    timeout: float | None = None,
) -> Reply:
    offered: dict[str, Tool] = {}
    for tool in tools:
        if offered.setdefault(tool.name, tool) is not tool:
            raise AgentError(f"two tools are named `{tool.name}`")
    earlier, made = conversation(history, prompt), []
    async with within(timeout):
        for turn in range(1, max_turns + 1):
            reply = await call_model(model, earlier + made, [tool.declaration() for tool in tools])
            if not calls_of(reply):
                return model.result([*made, reply])
            if turn < max_turns:
                made += await _use_tools(reply, offered)
    raise AgentError(f"the model still asks for tools after {max_turns} turns")


@task
async def call_model(model: Model, messages: list[AnyMessage], tools: list[dict[str, Any]]) -> AIMessage:
    return await model.reply(messages, tools)


@task
async def call_tool(call: dict[str, Any], tool: Tool | str) -> ToolMessage:
    """`tool` is the tool to run, or what to tell the model instead. A failure goes back to the model too."""
    content, status = tool, "error"
    if isinstance(tool, Tool):
        try:
            content, status = as_text(await tool.call(call["args"])), "success"
        except GraphBubbleUp:
            raise
        except Exception as error:
            content = f"{type(error).__name__}: {error}"
    return ToolMessage(content, name=call["name"], tool_call_id=call["id"], status=status)


async def _use_tools(reply: AIMessage, offered: dict[str, Tool]) -> list[AnyMessage]:
    """The reply with the arguments that its calls really ran with, then their results."""

    def tool_for(call: dict[str, Any]) -> Tool | str:
        tool = offered.get(call["name"])
        return (tool.refusal(call["args"]) or tool) if tool else f"There is no tool `{call['name']}`."

    calls = [dict(call) for call in reply.tool_calls]
    tools = [tool_for(call) for call in calls]
    reviewed = [place for place, tool in enumerate(tools) if isinstance(tool, Tool) and tool.approval]
    for place, decision in zip(reviewed, _review([calls[place] for place in reviewed]), strict=True):
        if decision["type"] == "edit":
            calls[place]["args"] = decision["edited_action"]["args"]
            tools[place] = tool_for(calls[place])
        elif decision["type"] == "reject":
            reason = decision.get("message")
            tools[place] = "A person rejected this call" + ("." if reason is None else f": {reason}")
    pairs = [*zip(calls, tools, strict=True), *((call, _CUT_OFF) for call in reply.invalid_tool_calls)]
    # Calls that are under way finish, even if another one stops to ask.
    results = await asyncio.gather(*(call_tool(*pair) for pair in pairs), return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [reply.model_copy(update={"tool_calls": calls}), *results]


def _review(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Interrupts in the shape of LangChain's human-in-the-loop middleware. A plain answer decides all calls."""
    if not calls:
        return []
    allowed = ["approve", "edit", "reject"]
    question = {
        "action_requests": [
            {"name": c["name"], "args": c["args"], "description": f"Run `{c['name']}`?"} for c in calls
        ],
        "review_configs": [{"action_name": call["name"], "allowed_decisions": allowed} for call in calls],
    }
    answer = interrupt(question)
    while not isinstance(answer, bool | str):
        decisions = answer.get("decisions") if isinstance(answer, dict) else None
        if isinstance(decisions, list) and len(decisions) == len(calls) and all(map(_decides, decisions, calls)):
            return decisions
        answer = interrupt(question | {"error": "`decisions` needs one decision for each call; an edit keeps the tool"})
    rejection = {"type": "reject", "message": answer if isinstance(answer, str) else None}
    return [{"type": "approve"} if approves(answer) else rejection] * len(calls)


def _decides(decision: Any, call: dict[str, Any]) -> bool:
    match decision:
        case {"type": "approve" | "reject"}:
            return True
        case {"type": "edit", "edited_action": {"args": dict()} as action}:
            return action.get("name") in (None, call["name"])
    return False
