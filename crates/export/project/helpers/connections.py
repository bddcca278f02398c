"""Addresses and credentials. They come from the environment; `.env.example` lists the variables."""

import json
import os

_secrets: set[str] = set()


def setting(variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or None


def required(variable: str) -> str:
    if value := setting(variable):
        return value
    raise ConnectionError(f"set the environment variable {variable}; see .env.example")


def secret(variable: str) -> str:
    """A credential, which `hidden` then keeps out of messages."""
    value = required(variable)
    _secrets.update([value, value.split()[-1]])
    return value


def secret_map(variable: str) -> dict[str, str]:
    """Credentials by name, from a JSON object."""
    values = json.loads(setting(variable) or "{}")
    _secrets.update(values.values())
    return values


def secret_headers(connection: str) -> dict[str, str]:
    token = f"{connection}_TOKEN"
    bearer = {"authorization": f"Bearer {secret(token)}"} if setting(token) else {}
    return bearer | {name.lower(): value for name, value in secret_map(f"{connection}_HEADERS").items()}


def hidden(message: str, shortest: int = 4) -> str:
    """Services repeat credentials in what they answer, and that reaches the state and the model."""
    for value in sorted(_secrets, key=len, reverse=True):
        if len(value) >= shortest:
            message = message.replace(value, "[hidden]")
    return message


def hidden_in_result(text: str) -> str:
    """Short secrets are also ordinary words and numbers; replacing those would corrupt a result."""
    return hidden(text, shortest=8)
