"""Code nodes. Their source is in `graphs/code`, and runs in this process without a sandbox."""

import asyncio
import json
import traceback
from pathlib import Path
from typing import Any

from langgraph.errors import InvalidUpdateError
from langgraph.types import RetryPolicy

from helpers.attempts import attempt
from helpers.errors import Failure
from helpers.values import as_text, kind_of

_FOLDER = Path(__file__).parents[1] / "graphs" / "code"


async def run_code(file: str, state: Any, *, retry: RetryPolicy | None = None, timeout: float = 10) -> Any:
    """What the file's `run(state)` returns. Each call has fresh globals and its own copy of the state."""
    return await attempt(lambda: asyncio.to_thread(_run, _FOLDER / file, as_text(state)), retry, timeout)


def _run(path: Path, state: str) -> Any:
    names: dict[str, Any] = {"__name__": path.stem}
    try:
        exec(compile(path.read_bytes(), path, "exec"), names)
        return json.loads(json.dumps(names["run"](json.loads(state)), allow_nan=False))
    except Exception as error:
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"line {own[-1].lineno}: {own[-1].line:.200}" if own else ""
        message = f"{error} ({place})" if place and str(error) else place or str(error)
        raise type(type(error).__name__, (Failure,), {})(message) from error


def as_update(schema: type, result: Any) -> Any:
    """What `run` returned, as the node's update."""
    if result is not None and not isinstance(result, dict):
        raise InvalidUpdateError(f"`run` must return a dict or None, not {kind_of(result)}")
    for field in result or {}:
        if field not in schema.__annotations__:
            raise InvalidUpdateError(f"`run` returned `{field}`, which is not a state field")
    return result or {}
