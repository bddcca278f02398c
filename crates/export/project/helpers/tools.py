"""The tools of an agent."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from helpers.values import incomplete


@dataclass
class Tool:
    name: str
    run: Callable[[dict[str, Any]], Awaitable[Any]]
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}, "required": []})
    approval: bool = False
    # An MCP server checks its own arguments, and fills in its own defaults.
    checked: bool = True

    def declaration(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}

    def refusal(self, args: dict[str, Any]) -> str | None:
        fault = self.checked and incomplete(self.parameters["properties"], args)
        return f"Invalid arguments: {fault}" if fault else None

    async def call(self, args: dict[str, Any]) -> Any:
        fields = self.parameters["properties"] if self.checked else {}
        return await self.run({name: field["default"] for name, field in fields.items() if "default" in field} | args)
