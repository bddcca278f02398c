"""MCP servers. Each call has a session of its own, so that nothing passes from one run to another."""

import asyncio
import json
import shlex
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import httpx2
from langgraph.types import RetryPolicy
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from helpers.attempts import attempt
from helpers.connections import hidden, hidden_in_result, required, secret_headers, secret_map, setting
from helpers.errors import McpError
from helpers.tools import Tool
from helpers.values import as_object, as_text, json_or_none


async def call_mcp(
    connection: str, tool: str, arguments: Any = None, *, retry: RetryPolicy | None = None, timeout: float = 600
) -> dict[str, Any]:
    """Gives `text` and `json`."""
    arguments = as_object("arguments", arguments)

    async def call() -> dict[str, Any]:
        async with _session(connection) as client:
            answer = await client.call_tool(tool, arguments)
        result = json.loads(hidden_in_result(answer.model_dump_json(by_alias=True)))
        text, structured = "\n".join(map(_text_of, result["content"])), result["structuredContent"]
        if result["isError"]:
            raise _failure(connection, f"failed in `{tool}`: {text}")
        return {"text": text or as_text(structured), "json": json_or_none(text) if structured is None else structured}

    return await attempt(call, retry, timeout)


async def mcp_tools(connection: str, *, only: list[str] | None = None, approval: bool = False) -> list[Tool]:
    """A server's tools, for an agent."""

    async def listing() -> list[Any]:
        async with _session(connection) as client:
            page = await client.list_tools()
            tools = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
        return tools

    def offer(listed: Any) -> Tool:
        async def run(args: dict[str, Any]) -> str:
            return (await call_mcp(connection, listed.name, args))["text"]

        return Tool(listed.name, run, listed.description or "", listed.input_schema, approval, checked=False)

    offered = {listed.name: offer(listed) for listed in await attempt(listing, None, 30, repeatable=True)}
    for name in only or ():
        if name not in offered:
            raise _failure(connection, f"has no tool `{name}`")
    return [tool for tool in offered.values() if only is None or tool.name in only]


def _failure(connection: str, cause: str, passing: float | None = None) -> McpError:
    return McpError(hidden(f"the MCP server `{connection.lower()}` {cause}"), passing)


def _text_of(block: dict[str, Any]) -> str:
    """What is not text is named, so that neither a model nor a person takes it for an empty result."""
    texts = (block.get("text"), block.get("resource", {}).get("text"), block.get("uri"))
    return next((text for text in texts if text is not None), f"[{block['type']} content]")


@asynccontextmanager
async def _session(connection: str) -> AsyncIterator[Client]:
    command = shlex.split(setting(f"{connection}_COMMAND") or "")
    url = None if command else httpx2.URL(required(f"{connection}_URL"))
    try:
        async with AsyncExitStack() as stack:
            if url:
                http = await asyncio.to_thread(httpx2.AsyncClient, headers=secret_headers(connection), timeout=None)
                url = url.copy_merge_params(secret_map(f"{connection}_QUERY"))
                server = streamable_http_client(str(url), http_client=await stack.enter_async_context(http))
            else:
                server = StdioServerParameters(
                    command=command[0], args=command[1:], env=secret_map(f"{connection}_ENV")
                )
            yield await stack.enter_async_context(Client(server))
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, MCPError):
            raise _failure(connection, f"answered: {cause}") from None
        raise _failure(connection, f"failed: {cause}", passing=0) from None
