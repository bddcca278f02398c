"""Creating, changing, finding and deleting assistants, threads, crons and store items."""

import uuid
from collections.abc import Callable
from datetime import datetime
from typing import Any

from differential.session import Session
from differential.shapes import Json, only, without

STEPS = 25
LABELS = [{"a": 1}, {"a": 2}, {"a": 1, "b": "x"}, {"b": None}, {"c": {"d": 1}}]
PAGING: dict[str, list[Any]] = {"limit": [1, 2, 0], "offset": [1, 2]}


def each(shown: Callable[[Json], Any]) -> Callable[[list[Json]], list[Any]]:
    return lambda rows: [shown(row) for row in rows]


def new_ids(session: Session, kind: str) -> list[str]:
    return [session.name(identifier, kind) for identifier in sorted(str(uuid.uuid4()) for _ in range(3))]


def labels(session: Session) -> Json:
    return {"metadata": {"tag": session.tag, **session.chance.choice([{}, *LABELS])}}


async def assistants(session: Session) -> None:
    call, some, ids = session.call, session.some, new_ids(session, "assistant")
    for _ in range(STEPS):
        chosen = session.chance.choice(ids)
        path = f"/assistants/{chosen}"
        fields = some(name=["Ann", "bob"], description=["d"], context=[{"greeting": "Hi"}, {"mark": "?"}]) | labels(
            session
        )
        match session.chance.randrange(8):
            case 0 | 1:
                new = {"assistant_id": chosen, "graph_id": "greeter", **some(if_exists=["do_nothing", "raise"])}
                await call("POST", "/assistants", new | fields)
            case 2 | 3:
                await call("PATCH", path, fields)
            case 4:
                await call("POST", f"{path}/versions", some(limit=[1, 2]), each(lambda row: without(row, "updated_at")))
            case 5:
                query = some(
                    name=["AN"], sort_by=["assistant_id", "created_at", "updated_at"], select=[["name"]], **PAGING
                )
                order = some(0.5, sort_order=["asc", "desc"]) if "sort_by" in query else {}
                await call("POST", "/assistants/search", labels(session) | query | order)
            case 6:
                await call("POST", "/assistants/count", labels(session))
            case 7:
                await call(session.chance.choice(["GET", "GET", "DELETE"]), path)


async def searches(session: Session) -> None:
    call, some, ids = session.call, session.some, new_ids(session, "thread")

    def shown(row: Json) -> Json:
        return only(row, "thread_id", "metadata", "status", "extracted") | {"values": row.get("values")}

    for _ in range(STEPS):
        chosen = session.chance.choice(ids)
        match session.chance.randrange(7):
            case 0 | 1:
                await call(
                    "POST",
                    "/threads",
                    {"thread_id": chosen, **labels(session), **some(if_exists=["do_nothing"])},
                    shown,
                )
            case 2:
                await call("PATCH", f"/threads/{chosen}", labels(session), shown)
            case 3 | 4:
                query = some(ids=[ids[:2]], status=["idle", "busy"], extract=[{"a": "metadata.a"}], **PAGING)
                order = some(1, sort_by=["thread_id", "created_at", "updated_at"], sort_order=["asc", "desc"])
                await call("POST", "/threads/search", labels(session) | query | order, each(shown))
            case 5:
                await call("POST", "/threads/count", labels(session))
            case 6:
                await call(session.chance.choice(["GET", "DELETE"]), f"/threads/{chosen}", shown=shown)


async def crons(session: Session) -> None:
    call, some, ids = session.call, session.some, [str(uuid.uuid4())]

    def shown(row: Json) -> Json:
        own = only(row, "schedule", "enabled", "metadata", "thread_id", "end_time")
        due = row["enabled"] and datetime.fromisoformat(row["next_run_date"]).timestamp()
        return own | {"input": row["payload"].get("input"), "timezone": row.get("timezone"), "due": due}

    for _ in range(STEPS):
        path = f"/runs/crons/{session.chance.choice(ids)}"
        schedule = some(1, schedule=["0 0 1 1 *", "30 2 29 2 *", "30 2 29 2 *", "never"])
        fields = some(enabled=[True, False], input=[{"target": 1}, {"target": 2}], end_time=["2099-01-01T00:00:00Z"])
        match session.chance.randrange(6):
            case 0 | 1:
                new = {
                    "assistant_id": "loop",
                    **schedule,
                    **labels(session),
                    **some(timezone=["Asia/Tokyo", "Nowhere"]),
                }
                if made := await call("POST", "/runs/crons", new | fields, shown):
                    ids.append(session.name(made["cron_id"], "cron"))
            case 2:
                await call("PATCH", path, fields | session.chance.choice([schedule, labels(session)]), shown)
            case 3:
                await call(
                    "POST", "/runs/crons/search", labels(session) | some(enabled=[True, False], **PAGING), each(shown)
                )
            case 4:
                await call("POST", "/runs/crons/count", labels(session))
            case 5:
                await call("DELETE", path)


async def store(session: Session) -> None:
    call, some = session.call, session.some

    def address() -> Json:
        namespace = [session.tag, *session.chance.choice([[], ["a"], ["a", "b"], ["ab"]])]
        return {"namespace": namespace, "key": session.chance.choice("kl")}

    def in_order(found: Json) -> list[Json]:
        return sorted(found["items"], key=lambda item: (item["namespace"], item["key"]))

    # Namespaces come first, since the reference goes on listing one that was read or emptied.
    for _ in range(5):
        await call("PUT", "/store/items", address() | some(1, value=LABELS))
        await call(
            "POST", "/store/namespaces", {"prefix": address()["namespace"], **some(max_depth=[1, 2], suffix=[["b"]])}
        )
    for _ in range(STEPS):
        item = address()
        match session.chance.randrange(4):
            case 0:
                await call("PUT", "/store/items", item | some(1, value=LABELS))
            case 1:
                await call("GET", f"/store/items?namespace={'.'.join(item['namespace'])}&key={item['key']}")
            case 2:
                await call("DELETE", "/store/items", item)
            case 3:
                query = {"namespace_prefix": item["namespace"], **some(0.5, filter=[*LABELS[:3], {"a": {"$ne": 1}}])}
                await call("POST", "/store/items/search", query, in_order)
