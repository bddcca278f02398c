"""What is compared of each reply. All that is left out is listed in ../wire.md."""

from typing import Any

Json = dict[str, Any]
FROM_PROVIDER = ("additional_kwargs", "response_metadata", "usage_metadata")
# The nodes behind a join, which the reference can leave out of a state.
JOINS = ("meet", "decide")


def only(row: Json, *keys: str) -> Json:
    return {key: row[key] for key in keys if key in row}


def without(row: Json, *keys: str) -> Json:
    return {key: value for key, value in row.items() if key not in keys}


def values(value: Any) -> Any:
    """Without the wording of errors, and without what a model's provider adds to a message."""
    if isinstance(value, list):
        return [values(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "__error__" in value:
        return {"__error__": value["__error__"]["error"]}
    return {key: values(item) for key, item in value.items() if key not in FROM_PROVIDER}


def metadata(row: Json | None) -> Json | None:
    return row and only(row, "source", "step", "parents", "graph_id", "note")


def address(checkpoint: Json | None) -> Json | None:
    return checkpoint and {"checkpoint_ns": ""} | only(
        checkpoint.get("configurable", checkpoint), "thread_id", "checkpoint_ns", "checkpoint_id"
    )


def task(row: Json) -> Json:
    shown = values(without(row, "duration_ms", "usage", "metadata"))
    if "path" in row and row["result"] is not None:
        shown["interrupts"] = []
    if row["name"] == "__start__" and "messages" in (row.get("result") or {}):
        del shown["result"]
    if row.get("error"):
        shown["error"] = True
    if row.get("state"):
        shown["state"] = state(row["state"]) if "values" in row["state"] else address(row["state"])
    return shown


def state(row: Json) -> Json:
    addresses = {
        key: address(row[key]) for key in ("checkpoint", "parent_checkpoint", "config", "parent_config") if key in row
    }
    tasks = sorted((task(one) for one in row["tasks"] if one["name"] not in JOINS), key=lambda one: one["name"])
    ahead = sorted(name for name in row["next"] if name not in JOINS)
    return (
        values(without(row, "interrupts"))
        | addresses
        | {"metadata": metadata(row["metadata"]), "tasks": tasks, "next": ahead}
    )


def history(rows: list[Json]) -> list[Json]:
    """Without the results that the reference gives to the tasks which a state update stood in for."""
    edited = {row["parent_checkpoint_id"] for row in rows if row["metadata"]["source"] == "update"}
    return [state(row) if row["checkpoint_id"] not in edited else without(state(row), "tasks") for row in rows]


def announced(row: Json) -> Json:
    """A checkpoint in a stream, without what its tasks did in earlier runs."""
    shown = state(row)
    tasks = [only(task, "id", "name", "checkpoint") for task in shown["tasks"]]
    return shown | {"tasks": tasks, "metadata": without(shown["metadata"], "graph_id", "note")}


def thread(row: Json) -> Json:
    shown = values(only(row, "status", "values", "interrupts"))
    return shown | {"error": bool(row.get("error")), "metadata": metadata(row["metadata"])}


def event(name: str, data: Any) -> Any:
    match name.split("|")[0]:
        case "error":
            return data["error"]
        case "tasks":
            return task(data)
        case "checkpoints":
            return announced(data)
        case "debug":
            return data | {"payload": (announced if data["type"] == "checkpoint" else task)(data["payload"])}
    return values(data)
