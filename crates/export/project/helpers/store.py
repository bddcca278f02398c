"""Long-term memory, in the store that the graph was compiled or is served with."""

from typing import Any

from langgraph.config import get_store
from langgraph.store.base import GetOp, Op, PutOp, SearchOp
from langgraph.types import RetryPolicy

from helpers.attempts import attempt
from helpers.errors import StoreError
from helpers.values import as_count, as_list, as_object, as_text


async def get_item(namespace: Any, *, key: Any, **limits: Any) -> dict[str, Any] | None:
    item = await _perform(GetOp(_labels(namespace), as_text(key)), **limits)
    return item and item.dict()


async def put_item(namespace: Any, *, key: Any, value: Any, **limits: Any) -> None:
    await _perform(PutOp(_labels(namespace), as_text(key), as_object("value", value)), **limits)


async def delete_item(namespace: Any, *, key: Any, **limits: Any) -> None:
    await _perform(PutOp(_labels(namespace), as_text(key), None), **limits)


async def search_items(
    namespace: Any, *, query: Any = None, filter: Any = None, limit: Any = None, **limits: Any
) -> list[dict[str, Any]]:
    count = 10 if limit is None else as_count("limit", limit)
    search = SearchOp(_labels(namespace), as_object("filter", filter) or None, count, query=as_text(query) or None)
    return [item.dict() for item in await _perform(search, **limits)]


def _labels(namespace: Any) -> tuple[str, ...]:
    """A store joins labels with dots, so one with a dot in it would reach into another namespace."""
    labels = tuple(map(as_text, as_list(namespace)))
    if any(not label or "." in label for label in labels):
        raise StoreError(f"a namespace's labels cannot be empty or hold a dot: {as_text(labels)}")
    return labels


async def _perform(operation: Op, retry: RetryPolicy | None = None, timeout: float | None = None) -> Any:
    [result] = await attempt(lambda: get_store().abatch([operation]), retry, timeout)
    return result
