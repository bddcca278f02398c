"""Workflows as MCP tools, through the official SDK."""

import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from support import APPROVED, REFUND, REFUND_QUESTION


@pytest.fixture
def connect(shared_sqlite):
    @asynccontextmanager
    async def connect(key=None, **options):
        headers = {"authorization": f"Bearer {key or shared_sqlite.admin_key}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
            Client(streamable_http_client(f"{shared_sqlite.url}/mcp", http_client=http), **options) as client,
        ):
            yield client

    return connect


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_workflow_token_has_its_workflow_as_the_only_tool(shared_sqlite, connect, mode):
    async with connect(shared_sqlite.token("narrow"), mode=mode) as client:
        [tool] = (await client.list_tools()).tools
        result = await client.call_tool("narrow", {"question": "why"})
        with pytest.raises(MCPError, match="no tool `loop`"):
            await client.call_tool("loop", {"target": 1})
    assert (tool.name, list(tool.input_schema["properties"])) == ("narrow", ["question"])
    assert tool.description.startswith("Takes one field in")
    assert not result.is_error
    assert result.structured_content == json.loads(result.content[0].text) == {"answer": "WHY!"}


async def test_a_call_waits_for_a_slow_run(connect):
    async with connect() as client:
        result = await client.call_tool("slow", {"label": "a", "seconds": 0.2})
    assert result.structured_content["log"] == ["begin:a", "finish:a"]


async def test_failures_and_unfit_arguments_are_errors_of_the_tool(connect):
    async with connect() as client:
        failed = await client.call_tool("failing", {"reason": "no stock"})
        unfit = await client.call_tool("loop", {"target": "many"})
    assert (failed.is_error, failed.content[0].text) == (True, "WorkflowError: Failed: no stock")
    assert unfit.is_error
    assert "`target`" in unfit.content[0].text


async def test_a_paused_run_says_so_and_can_be_answered(shared_sqlite, connect):
    async with connect() as client:
        result = await client.call_tool("example", REFUND)
    assert "has not finished" in result.content[0].text
    assert result.structured_content["__interrupt__"][0]["value"] == REFUND_QUESTION
    thread = result.structured_content["__thread_id__"]
    assert shared_sqlite.client().runs.wait(thread, "example", command={"resume": True})["answer"] == APPROVED


def test_what_is_not_a_known_request(shared_sqlite):
    http, path, ping = shared_sqlite.http(), "/api/lg/mcp", {"jsonrpc": "2.0", "id": 7, "method": "ping"}
    assert http.post(path, json=ping).json() == {"jsonrpc": "2.0", "id": 7, "result": {}}
    assert http.post(path, json=ping | {"method": "prompts/list"}).json()["error"]["code"] == -32601
    assert http.post(path, json={"jsonrpc": "2.0", "method": "notifications/initialized"}).status_code == 202
    assert http.post(path, json=ping, headers={"mcp-protocol-version": "1999-01-01"}).status_code == 400
    assert http.post(path, content="{").json()["error"]["code"] == -32600
    assert http.post(path, json=ping, headers={"x-api-key": "wrong"}).status_code == 401
    assert http.get(path).status_code == 405
