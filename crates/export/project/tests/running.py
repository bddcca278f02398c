"""Runs a graph for a test: in memory, with its questions answered, and with no way outside."""

import asyncio
import inspect
import sys
from contextlib import ExitStack
from types import ModuleType
from typing import Any
from unittest.mock import AsyncMock, Mock, patch
from uuid import uuid4

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from helpers.state import defaults_of

_OUTSIDE = ("Model", "request", "call_mcp", "send_mail", "get_item", "put_item", "delete_item", "search_items")


def run(
    workflow: ModuleType,
    given: Any,
    *,
    context: dict[str, Any] | None = None,
    answers: dict[str, list[Any]] | None = None,
    mocks: dict[str, Any] | None = None,
    may_fail: bool = False,
) -> dict[str, Any]:
    """Gives the final `state`, the `context`, and the `error` if there is one.

    `answers` has each node's answers in order. `mocks` has results by the name of the function that they replace.
    """
    graph = workflow.graph.copy({"checkpointer": InMemorySaver()})
    config = {"configurable": {"thread_id": "test"}}
    outcome = {"context": defaults_of(graph.context_schema or dict) | (context or {})}
    left = {node: list(each) for node, each in (answers or {}).items()}
    with _patched(workflow, mocks or {}):
        while given is not None:
            try:
                asyncio.run(graph.ainvoke(given, config | {"metadata": {"run_id": str(uuid4())}}, context=context))
            except Exception as error:
                if not may_fail:
                    raise
                node = next((task.name for task in graph.get_state(config).tasks if task.error), None)
                outcome["error"] = {"node": node, "type": type(error).__name__, "message": str(error)}
                break
            given = _next_answer(graph.get_state(config).tasks, left)
    assert not any(left.values()), f"answers are left over: {left}"
    return outcome | {"state": graph.get_state(config).values}


def _next_answer(tasks: Any, left: dict[str, list[Any]]) -> Command | None:
    for task in tasks:
        if task.interrupts and task.result is None:
            assert left.get(task.name), f"`{task.name}` asks, and the test has no answer: {task.interrupts[0].value}"
            return Command(resume={task.interrupts[0].id: left[task.name].pop(0)})
    return None


def _patched(workflow: ModuleType, mocks: dict[str, Any]) -> ExitStack:
    def refuse(*_: Any, **__: Any) -> None:
        pytest.fail("a node that reaches outside needs a mock")

    patches = ExitStack()
    stand_ins = dict.fromkeys((*_OUTSIDE, "mcp_tools"), refuse) | {"wait": AsyncMock(return_value=None)}
    for module in [module for name, module in sys.modules.items() if name.startswith("graphs.")]:
        for name in stand_ins.keys() & vars(module).keys():
            patches.enter_context(patch.object(module, name, stand_ins[name]))
    for name, result in mocks.items():
        kind = AsyncMock if inspect.iscoroutinefunction(getattr(workflow, name)) else Mock
        patches.enter_context(patch.object(workflow, name, kind(return_value=result)))
    return patches
