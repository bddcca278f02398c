"""Calls of models."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jsonschema
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.types import RetryPolicy

from helpers.attempts import attempt, pause_after
from helpers.connections import hidden
from helpers.errors import ModelError, OutputError
from helpers.providers import asking_for, chat_model
from helpers.values import as_count, as_number, as_text, json_or_none

_TOKEN_COUNTS = ("input_tokens", "output_tokens", "total_tokens")


class Reply(dict[str, Any]):
    """`text`, `json`, `message` and `usage`. `messages` is what the node adds to its history."""

    def __init__(self, result: dict[str, Any], messages: Sequence[Any]) -> None:
        super().__init__(result)
        self.messages = list(messages)


@dataclass
class Model:
    connection: str
    name: str
    system: Any = None
    schema: dict[str, Any] | None = None
    temperature: Any = None
    max_tokens: Any = None
    retry: RetryPolicy | None = None
    timeout: float | None = None

    async def ask(self, *, history: Sequence[AnyMessage] = (), prompt: Any = ...) -> Reply:
        return self.result([await self.reply(conversation(history, prompt))])

    async def reply(self, messages: Sequence[AnyMessage], tools: Sequence[dict[str, Any]] = ()) -> AIMessage:
        temperature = None if self.temperature is None else as_number("temperature", self.temperature)
        max_tokens = None if self.max_tokens is None else as_count("max_tokens", self.max_tokens)
        # The first use of a provider imports its package, which would hold up the event loop.
        model: Any = await asyncio.to_thread(chat_model, self.connection, self.name, temperature, max_tokens)
        options = {} if self.schema is None else asking_for(model, self.schema)
        model = (model.bind_tools(tools) if tools else model).bind(**options)
        system = [SystemMessage(text)] if (text := as_text(self.system)) else []

        async def call() -> AIMessage:
            try:
                reply = await model.ainvoke([*system, *_paired(messages)])
            except Exception as error:
                cause = hidden(f"the model provider `{self.connection.lower()}` failed: {error}")
                raise ModelError(cause, _pause(error)) from None
            if not calls_of(reply):
                self._structured(reply)
                # Templates expect text. Only beside tool calls do providers want their other blocks back.
                reply.content = str(reply.text)
            return reply

        return await attempt(call, self.retry, self.timeout, repeatable=True)

    def result(self, made: Sequence[Any]) -> Reply:
        """From the messages that a node made, of which the last is the reply."""
        used = [usage for message in made if (usage := getattr(message, "usage_metadata", None))]
        usage = {count: sum(each[count] for each in used) for count in _TOKEN_COUNTS}
        reply = made[-1]
        return Reply({"text": str(reply.text), "json": self._structured(reply), "message": reply, "usage": usage}, made)

    def _structured(self, reply: AIMessage) -> Any:
        if self.schema is None:
            return None
        # Where a server does not enforce the schema, models wrap their JSON in a Markdown code block.
        text = re.sub(r"(?s)^```(?:json)?(.*)```$", r"\1", reply.text.strip()).strip()
        if (value := json_or_none(text)) is None and text != "null":
            raise OutputError("the model's reply is not JSON", passing=0)
        try:
            jsonschema.validate(value, self.schema)
        except jsonschema.ValidationError as error:
            place = "".join(f"/{part}" for part in error.absolute_path)
            raise OutputError(f"the model's reply does not fit `schema` at `{place}`: {error.message}", 0) from None
        return value


def conversation(history: Sequence[AnyMessage], prompt: Any) -> list[AnyMessage]:
    """The history, then the prompt: text, or a list of content blocks. `...` stands for no prompt."""
    if prompt is ...:
        return list(history)
    blocks = isinstance(prompt, list) and all(isinstance(block, dict) and "type" in block for block in prompt)
    return [*history, HumanMessage(prompt if blocks else as_text(prompt))]


def calls_of(message: AnyMessage) -> list[Any]:
    return [*message.tool_calls, *message.invalid_tool_calls] if isinstance(message, AIMessage) else []


def _paired(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Providers want each tool call followed by exactly one result, also after a run was cancelled."""
    paired: list[AnyMessage] = []
    open_calls: dict[str, int] = {}
    for message in messages:
        if not isinstance(message, ToolMessage):
            paired.append(message)
        elif message.tool_call_id in open_calls:
            paired[open_calls.pop(message.tool_call_id)] = message
        for call in calls_of(message):
            open_calls[call["id"]] = len(paired)
            cancelled = "This call was cancelled, and gave no result."
            paired.append(ToolMessage(cancelled, tool_call_id=call["id"], status="error"))
    return paired


def _pause(error: Exception) -> float | None:
    """A fault without an answer from the provider may pass, unless it is one of the request itself."""
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    if status := getattr(response, "status_code", None):
        return None if "insufficient_quota" in str(error) else pause_after(status, response.headers.get("retry-after"))
    return None if isinstance(error, TypeError | ValueError) else 0
