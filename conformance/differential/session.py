"""One sequence of calls on one server, and its transcript."""

import json
import random
import re
import uuid
from collections.abc import Callable
from typing import Any

import httpx

ID = re.compile(r"(lc_run--|chatcmpl-)?([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32})(-0\b)?")
TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(\+00:00|Z)")


class Session:
    def __init__(self, http: httpx.AsyncClient, chance: random.Random) -> None:
        self.http, self.chance = http, chance
        self.transcript: list[tuple[str, Any]] = []
        # The ids whose identity is compared; any other shows as `ID`.
        self.names: dict[str, str] = {}
        # Marks what this sequence makes, on a server that others use too.
        self.tag = uuid.uuid4().hex

    def name(self, identifier: str, kind: str) -> str:
        self.names.setdefault(identifier, f"{kind}{sum(name.startswith(kind) for name in self.names.values())}")
        return identifier

    def some(self, likelihood: float = 0.3, **choices: list[Any]) -> dict[str, Any]:
        """Some of the keys, each with one of its values."""
        return {key: self.chance.choice(values) for key, values in choices.items() if self.chance.random() < likelihood}

    def neutral(self, text: str) -> str:
        return TIME.sub("TIME", ID.sub(lambda found: self.names.get(found[0], "ID"), text))

    def note(self, call: str, reply: Any) -> None:
        self.transcript.append((self.neutral(call), json.loads(self.neutral(json.dumps(reply)))))

    async def send(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        """The status and the body. A stream's body is its `[name, data]` pairs, and a refusal has none."""
        response = await self.http.request(method, path, json=body)
        if response.is_error or not response.content:
            return response.status_code, None
        if not response.headers["content-type"].startswith("text/event-stream"):
            return response.status_code, response.json()
        events = re.findall(r"event: (.*)\r\ndata: (.*)\r\n", response.text)
        return response.status_code, [[name, json.loads(data)] for name, data in events]

    async def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        shown: Callable[[Any], Any] = lambda reply: reply,
        reads: bool = False,
    ) -> Any:
        """Send a request, and note what `shown` keeps of its reply."""
        status, reply = await self.send(method, path, body)
        call = f"{'read: ' * reads}{method} {path} {json.dumps(body, ensure_ascii=False)}"
        self.note(call, {"status": status, "body": None if reply is None else shown(reply)})
        return reply
