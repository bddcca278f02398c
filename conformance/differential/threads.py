"""Runs, answers, state updates and time travel on one thread."""

import json
from typing import Any

from differential import shapes
from differential.session import Session
from differential.shapes import Json

# Each workflow's inputs, which serve as state updates too, and its nodes.
WORKFLOWS: dict[str, tuple[list[Json], str]] = {
    "chat": ([{"messages": ["hi"]}, {"messages": [{"role": "user", "content": "again", "id": "m"}]}], "model"),
    "committee": ([{"passed": False, "legal_ok": False, "finance_ok": True}], "finance legal decide"),
    "conflict": ([{"sides": ["left"]}, {"sides": []}], "left right"),
    "each": ([{"numbers": [1, 2, 3]}, {"numbers": []}, {"numbers": [4]}], "split add"),
    "example": ([{"message": text, "order_id": ""} for text in ("hoàn tiền A1", "B2?", "hi")], "read ask track reply"),
    "failing": ([{"reason": "no stock"}, {"reason": ""}], "prepare explode"),
    "interview": ([{"name": "An"}, {"name": "Bo", "colour": None}], "ask_name ask_colour"),
    "join": ([{"log": []}, {"log": ["given"]}], "short long1 long2 meet"),
    "loop": ([{"target": 2}, {"target": 5, "count": 1}], "tick"),
    "narrow": ([{"question": "why"}, {"question": "how", "scratch": "x"}], "think say"),
    "parallel": ([{"log": []}, {"log": ["given"]}], "short long1 long2 meet"),
    "parent": ([{"topic": "cats", "verdict": ""}, {"topic": "dogs", "verdict": "none"}], "open review close"),
    "progress": ([{"job": "j"}, {"job": "k", "done": False}], "half whole"),
    "reducers": (
        [{"total": 2, "log": ["given"]}, {"tags": {"by": "me"}, "note": None}, {"unknown": 1, "last": ""}],
        "first second",
    ),
}
PARALLEL = {"committee", "conflict", "each", "join", "parallel"}
MODES = ["values", "updates", "custom", "tasks", "checkpoints", "debug"]
ANSWERS = ["yes", "no", True, False]
STEPS = 6


class Conversation:
    def __init__(self, session: Session, workflow: str, thread: str) -> None:
        self.session, self.chance, self.workflow = session, session.chance, workflow
        self.inputs, self.nodes = WORKFLOWS[workflow][0], WORKFLOWS[workflow][1].split()
        self.path = f"/threads/{session.name(thread, 'thread')}"
        self.state: Json = {}
        self.is_parallel = workflow in PARALLEL
        # The checkpoints that a command has amended.
        self.steered: set[str] = set()
        # Set where the reference has lost sight of a task that `goto` started.
        self.is_over = False
        self.thread_is_current = True
        self.history: list[Json] = []

    async def name_checkpoints(self) -> None:
        _, self.history = await self.session.send("POST", f"{self.path}/history", {"limit": 1000})
        for state in reversed(self.history):
            self.session.name(state["checkpoint_id"], "checkpoint")

    async def look(self) -> None:
        call, subgraphs = self.session.call, self.chance.choice(["true", "false"])
        await self.name_checkpoints()
        self.state = await call("GET", f"{self.path}/state?subgraphs={subgraphs}", shown=shapes.state, reads=True)
        self.session.note("read: history", shapes.history(self.history))
        if self.thread_is_current:
            await call("GET", self.path, shown=shapes.thread, reads=True)
        await call("GET", f"{self.path}/runs", shown=lambda runs: [run["status"] for run in runs], reads=True)

    def earlier(self, source: str = "") -> Json:
        """A checkpoint that has had an input, and no command."""
        filled = [state for state in self.history if state["metadata"]["step"] >= 0]
        fit = [state["checkpoint_id"] for state in filled if source in state["metadata"]["source"]]
        fit = [checkpoint for checkpoint in fit if checkpoint not in self.steered]
        return {"checkpoint_id": self.chance.choice(fit)} if fit else {}

    async def run(self, **body: Any) -> None:
        breakpoints = [[node] for node in self.nodes] + ["*"]
        body |= self.session.some(
            0.12,
            interrupt_before=breakpoints,
            interrupt_after=breakpoints,
            config=[{"recursion_limit": limit} for limit in (1, 2, 3)],
            metadata=[{"note": "n"}],
        )
        streams = self.chance.random() < 0.6
        if streams:
            body |= {"stream_mode": self.chance.sample(MODES, 2), **self.session.some(stream_subgraphs=[True])}
        self.thread_is_current = not (self.workflow == "parent" and "stream_subgraphs" in body)
        path = f"{self.path}/runs/{'stream' if streams else 'wait'}"
        status, reply = await self.session.send("POST", path, {"assistant_id": self.workflow, **body})
        await self.name_checkpoints()
        shown = self.events(reply) if streams and reply else shapes.values(reply)
        if self.workflow == "narrow" and not streams and reply:
            shown = shapes.without(shown, "question", "scratch")
        if self.is_parallel and isinstance(shown, dict) and "__interrupt__" in shown:
            shown = sorted(shown["__interrupt__"], key=self.order)
        self.session.note(
            f"{self.workflow} {path} {json.dumps(body, ensure_ascii=False)}", {"status": status, "body": shown}
        )

    def order(self, value: Any) -> str:
        return self.session.neutral(json.dumps(value, sort_keys=True))

    def events(self, events: list[list[Any]]) -> list[list[Any]]:
        shown = [[name, shapes.event(name, data)] for name, data in events]
        return sorted(shown, key=self.order) if self.is_parallel else shown

    async def give_input(self) -> None:
        await self.run(input=self.chance.choice(self.inputs))

    async def go_on(self) -> None:
        await self.run()

    async def answer(self) -> None:
        waiting = [open["id"] for task in self.state["tasks"] if task["result"] is None for open in task["interrupts"]]
        if not waiting:
            return await self.go_on()
        chosen = self.chance.sample(waiting, self.chance.randint(1, len(waiting)))
        by_id = {self.session.name(open, "question"): self.chance.choice(ANSWERS) for open in chosen}
        await self.run(command={"resume": self.chance.choice([by_id, by_id, self.chance.choice(ANSWERS)])})

    async def steer(self) -> None:
        head = self.state["checkpoint_id"]
        if head in self.steered:
            return await self.go_on()
        self.steered.add(head)
        command = self.session.some(0.6, update=self.inputs, goto=self.nodes)
        if self.state["interrupts"] or not command:
            command = {"update": self.inputs[0]}
        self.is_parallel |= "goto" in command
        await self.run(command=command)
        self.is_over = "goto" in command and self.history[0]["checkpoint_id"] == head

    async def replay(self) -> None:
        named = self.earlier()
        await self.run(**({} if named.get("checkpoint_id") == self.state["checkpoint_id"] else named))

    async def fork(self) -> None:
        await self.run(input=self.chance.choice(self.inputs), **self.earlier())

    async def update(self) -> None:
        amended = self.state["checkpoint_id"] in self.steered
        body = {"values": self.chance.choice(self.inputs)}
        if (named := self.earlier("loop")) and (amended or self.chance.random() < 0.3):
            body["checkpoint"] = named
        elif amended:
            return await self.go_on()
        elif self.chance.random() < 0.15 and not any(task["result"] for task in self.state["tasks"]):
            body = {"values": None, "as_node": "__end__"}
        is_plain = (
            self.workflow not in ("each", "narrow") and not self.steered and self.state["metadata"]["source"] == "loop"
        )
        body = self.session.some(0.5 if is_plain else 1, as_node=self.nodes) | body
        self.thread_is_current = "checkpoint" not in body and self.workflow not in ("committee", "join")
        await self.session.call("POST", f"{self.path}/state", body, shown=lambda reply: sorted(reply))

    async def look_back(self) -> None:
        call, named = self.session.call, {"checkpoint_id": self.chance.choice(self.history)["checkpoint_id"]}
        await call(
            "GET",
            f"{self.path}/state/{named['checkpoint_id']}",
            shown=lambda state: shapes.without(shapes.state(state), "tasks"),
            reads=True,
        )
        query = self.session.some(
            0.6, limit=[1, 3], before=[{"configurable": named}], metadata=[{"source": "input"}, {"step": 1}]
        )
        await call(
            "POST", f"{self.path}/history", query, lambda states: [s["checkpoint_id"] for s in states], reads=True
        )


async def conversation(session: Session) -> None:
    _, thread = await session.send("POST", "/threads", {})
    talk = Conversation(session, session.chance.choice(list(WORKFLOWS)), thread["thread_id"])
    moves = [
        talk.give_input,
        talk.answer,
        talk.answer,
        talk.go_on,
        talk.steer,
        talk.replay,
        talk.fork,
        talk.update,
        talk.update,
        talk.look_back,
    ]
    for move in [talk.give_input, *session.chance.choices(moves, k=STEPS)]:
        await move()
        if talk.is_over:
            return
        await talk.look()
