"""JSON values, and the checks and conversions that settings and fields need."""

import json
from collections.abc import Mapping
from typing import Any

from helpers.errors import TemplateError

_KINDS = {
    type(None): "null",
    bool: "a boolean",
    int: "an integer",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}
_ACCEPTED = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "messages": (str, list, dict),
}


def kind_of(value: Any) -> str:
    return _KINDS.get(type(value), "an object")


def as_text(value: Any) -> str:
    """Text as it is, None as nothing, anything else as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda message: message.model_dump())


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_object(setting: str, value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise TemplateError(f"`{setting}` must be an object, not {kind_of(value)}")
    return value or {}


def as_number(setting: str, value: Any) -> float:
    if type(value) not in (int, float):
        raise TemplateError(f"`{setting}` must be a number, not {kind_of(value)}")
    return value


def as_count(setting: str, value: Any) -> int:
    if as_number(setting, value) < 1 or value % 1:
        raise TemplateError(f"`{setting}` must be a whole number from 1, not {value:g}")
    return int(value)


def json_or_none(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=int)
    except ValueError:
        return None


def misfit(name: str, kind: str, value: Any) -> str | None:
    """Why `value` does not fit a field of type `kind`."""
    whole = kind == "integer" and isinstance(value, float) and value.is_integer()
    if kind == "any" or whole or type(value) in _ACCEPTED[kind]:
        return None
    return f"`{name}` must be of type {kind}, not {kind_of(value)}"


def incomplete(fields: Mapping[str, Mapping[str, Any]], given: Mapping[str, Any]) -> str | None:
    """Why a form's answer or a tool's arguments do not fit their fields. Those without a default are required."""
    faults = [f"`{name}` is not one of the fields" for name in given if name not in fields]
    required = [name for name, field in fields.items() if "default" not in field]
    faults += [f"`{name}` is missing" for name in required if given.get(name) is None]
    present = [name for name in given if name in fields and given[name] is not None]
    faults += filter(None, (misfit(name, fields[name].get("type", "any"), given[name]) for name in present))
    return faults[0] if faults else None
