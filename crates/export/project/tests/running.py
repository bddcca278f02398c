"""Runs a graph for a test: in memory, with its questions answered and some of its nodes mocked."""

import asyncio
import inspect
from contextlib import ExitStack
from types import ModuleType
from typing import Any
from unittest.mock import AsyncMock, Mock, patch

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command


def run(
    workflow: ModuleType,
    given: dict[str, Any],
    *,
    context: dict[str, Any] | None = None,
    answers: dict[str, list[Any]] | None = None,
    mocks: dict[str, Any] | None = None,
    may_fail: bool = False,
) -> dict[str, Any]:
    """Gives the final `state`, and the `error` if there is one.

    `answers` has each node's answers in order. `mocks` has results by the name of the function that they replace.
    """
    graph = workflow.graph.copy({"checkpointer": InMemorySaver(), "store": InMemoryStore()})
    config = {"configurable": {"thread_id": "test"}}
    left = {node: list(each) for node, each in (answers or {}).items()}
    with ExitStack() as patches:
        for name, result in (mocks or {}).items():
            kind = AsyncMock if inspect.iscoroutinefunction(getattr(workflow, name)) else Mock
            patches.enter_context(patch.object(workflow, name, kind(return_value=result)))
        while True:
            try:
                asyncio.run(graph.ainvoke(given, config, context=context))
            except Exception as error:
                if not may_fail:
                    raise
                failure = {"type": type(error).__name__, "message": str(error)}
                return {"state": graph.get_state(config).values, "error": failure}
            snapshot = graph.get_state(config)
            asked = [
                (task.name, question) for task in snapshot.tasks if task.result is None for question in task.interrupts
            ]
            if not asked:
                return {"state": snapshot.values}
            node, question = asked[0]
            assert left.get(node), f"`{node}` asks, and the test has no answer for it: {question.value}"
            given = Command(resume={question.id: left[node].pop(0)})
