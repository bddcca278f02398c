"""Another workflow as a subgraph."""

import dataclasses
import itertools
from typing import Any

from langchain_core.messages import RemoveMessage
from langgraph.config import get_config
from langgraph.errors import GraphInterrupt
from langgraph.graph import StateGraph, add_messages
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import RetryPolicy

from helpers.attempts import attempt
from helpers.errors import TemplateError
from helpers.values import misfit

_KINDS = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


class Output(dict[str, Any]):
    """What a subgraph gave, and what its fields held when it began."""

    def __init__(self, after: dict[str, Any], before: dict[str, Any] | None = None) -> None:
        super().__init__(after)
        self.before = before or {}

    def added_to(self, parent: StateGraph) -> Any:
        """The output as an update. Of a field with a reducer it has only what is new, since the rest would double."""
        reducers = {name: getattr(channel, "operator", None) for name, channel in parent.channels.items()}
        return {name: _added(reducers[name], self.before.get(name), self[name]) for name in self if name in reducers}


async def run_subgraph(
    graph: CompiledStateGraph, given: Any, *, retry: RetryPolicy | None = None, timeout: float | None = None
) -> Output:
    """Fields of `given` that are not the graph's input are left out."""
    inputs = graph.builder.input_schema.__annotations__
    given = {name: _input(graph, name, value) for name, value in given.items() if name in inputs}
    channels = {name: channel.copy() for name, channel in graph.builder.channels.items()}
    for name, value in given.items():
        channels[name].update([value])
    before = {name: channel.get() for name, channel in channels.items() if channel.is_available()}

    configs = itertools.chain([get_config()], itertools.repeat(_going_on(get_config())) if retry else [])
    after = await attempt(lambda: _invoke(graph, given, next(configs)), retry, timeout)
    return Output(after or {name: before[name] for name in graph.output_channels if name in before}, before)


async def _invoke(graph: CompiledStateGraph, given: dict[str, Any], config: Any) -> Any:
    """A subgraph that pauses has not shown its last updates to their reducers. If one is refused, nobody is asked."""
    try:
        return await graph.ainvoke(given, config)
    except GraphInterrupt:
        settings = config["configurable"]
        if checkpointer := settings.get("__pregel_checkpointer"):
            place = {key: settings[key] for key in ("thread_id", "checkpoint_ns")}
            saved = await checkpointer.aget_tuple({"configurable": place})
            for _, name, update in saved.pending_writes if saved else ():
                if getattr(graph.channels.get(name), "operator", add_messages) is not add_messages:
                    graph.channels[name].copy().update([update])
        raise


def _going_on(config: Any) -> Any:
    """A retry goes on from the subgraph's last checkpoint. LangGraph would start anew, and repeat effects."""
    settings = config["configurable"]
    scratchpad = dataclasses.replace(settings["__pregel_scratchpad"], subgraph_counter=lambda: 0)
    return config | {"configurable": settings | {"__pregel_scratchpad": scratchpad, "__pregel_resuming": True}}


def _input(graph: CompiledStateGraph, name: str, value: Any) -> Any:
    channel = graph.builder.channels[name]
    reducer, declared = getattr(channel, "operator", None), channel.ValueType
    while hasattr(declared, "__origin__"):
        declared = declared.__origin__
    kind = "messages" if reducer is add_messages else _KINDS.get(declared, "any")
    if (value is not None or reducer) and (fault := misfit(name, kind, value)):
        raise TemplateError(f"in the input of `{graph.name}`, {fault}")
    # Messages get their ids now, so that they can be told from new ones afterwards.
    return add_messages([], value) if reducer is add_messages else value


def _added(reducer: Any, before: Any, after: Any) -> Any:
    match reducer and reducer.__name__, before, after:
        case "append", list(), list() if after[: len(before)] == before:
            return after[len(before) :]
        case "add", int() | float(), int() | float():
            return after - before
        case "merge", dict(), dict():
            return {key: value for key, value in after.items() if key not in before or before[key] != value}
        case _, list(), list() if reducer is add_messages:
            old, new = ({message.id: message for message in add_messages([], side)} for side in (before, after))
            removals = [RemoveMessage(id=gone) for gone in old if gone not in new]
            return removals + [message for key, message in new.items() if old.get(key) != message]
    return after
