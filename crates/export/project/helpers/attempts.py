"""Retries, timeouts and waiting. They apply to a node's call, and not to the templates around it."""

import asyncio
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.types import RetryPolicy

from helpers.errors import TemplateError
from helpers.values import as_number

T = TypeVar("T")

_LONGEST_DEFAULT_PAUSE = 120
_LONGEST_PAUSE = 86_400
_LONGEST_WAIT = 100 * 365 * 86_400


@asynccontextmanager
async def within(seconds: float | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        raise TimeoutError(
            f"node `{get_config()['metadata']['langgraph_node']}` took more than {seconds:g} s"
        ) from None


async def attempt(
    call: Callable[[], Awaitable[T]], retry: RetryPolicy | None, timeout: float | None, repeatable: bool = False
) -> T:
    """Tries as often as `retry` says. Without one, a call that is `repeatable` is retried on passing faults."""
    policy = retry or RetryPolicy()
    left, backoff = policy.max_attempts, policy.initial_interval
    while True:
        try:
            async with within(timeout):
                return await call()
        except GraphBubbleUp:
            raise
        except Exception as error:
            left -= 1
            passing = 0 if isinstance(error, TimeoutError) else getattr(error, "passing", None)
            passes = repeatable and passing is not None and passing <= _LONGEST_DEFAULT_PAUSE
            if not left or not (passes or retry) or _in_router(error):
                raise
        await asyncio.sleep(min(max(backoff, passing or 0), _LONGEST_PAUSE))
        backoff *= policy.backoff_factor


def _in_router(error: Exception) -> bool:
    """LangGraph takes a subgraph's node whose router failed for finished, so a retry would skip its edges."""
    return any(frame.f_code.co_name == "_aroute" for frame, _ in traceback.walk_tb(error.__traceback__))


def pause_after(status: int, retry_after: str | None) -> float | None:
    """How long to wait after an HTTP error, or None if it will not pass."""
    if status not in (408, 429) and (status < 500 or status in (501, 505)):
        return None
    with suppress(ValueError):
        return float(retry_after or 0)
    with suppress(TypeError, ValueError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0


async def wait(seconds: Any, *, timeout: float | None = None) -> None:
    if not 0 <= as_number("seconds", seconds) <= _LONGEST_WAIT:
        raise TemplateError(f"`seconds` must be from 0 to 100 years, not {seconds:g}")
    async with within(timeout):
        await asyncio.sleep(seconds)
