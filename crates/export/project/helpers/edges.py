"""What travels along an edge beside the state: `item` and `index`, or an `error`.

It goes in a `Send` under a key that is no state field. LangGraph also hands such a key of a node's update to the
node's router, unless the router's parameter is annotated with a state schema.
"""

from typing import Any

from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.graph.state import CompiledStateGraph
from langgraph.pregel._read import ChannelRead
from langgraph.pregel._write import ChannelWriteEntry

_CARRIED = "__carried__"


def carry(**names: Any) -> dict[str, Any]:
    return {_CARRIED: names}


def unpack(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A router's state, and what its node carried."""
    return {name: value for name, value in given.items() if name != _CARRIED}, given.get(_CARRIED, {})


def receive(schema: type, given: Any) -> tuple[Any, dict[str, Any]]:
    """A node's state, and what its edge carried. A copy in the `Send` would lack what parallel nodes have written."""
    if _CARRIED not in given:
        return given, {}
    return ChannelRead.do_read(get_config(), select=list(schema.__annotations__)), given[_CARRIED]


def caught(node: str, error: Exception) -> Any:
    """The update of a node that failed: it writes nothing, and tells its router. An interrupt is no failure."""
    if isinstance(error, GraphBubbleUp):
        raise error
    return carry(failure={"node": node, "type": type(error).__name__, "message": str(error)})


def skip_joins_on_failure(graph: CompiledStateGraph, node: str) -> None:
    """LangGraph counts a node for its joins whenever it returns, which one that has caught its error does too."""

    def unless_failed(update: Any) -> str | None:
        return None if isinstance(update, dict) and "failure" in update.get(_CARRIED, {}) else node

    for writer in graph.nodes[node].writers:
        match getattr(writer, "writes", None):
            case [ChannelWriteEntry(channel)] if channel.startswith("join:"):
                writer.writes = [ChannelWriteEntry(channel, skip_none=True, mapper=unless_failed)]
