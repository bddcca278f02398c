"""Models by the name of their connection."""

import functools
from typing import Any
from urllib.parse import urlsplit

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel

from helpers.connections import secret, setting

_LANGCHAIN_NAMES = {"openai": "openai", "anthropic": "anthropic", "gemini": "google_genai", "ollama": "openai"}
_OWN_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
    "gemini": "https://generativelanguage.googleapis.com",
}
_ALIASES = {"GEMINI_API_KEY": "GOOGLE_API_KEY", "GEMINI_BASE_URL": "GOOGLE_GEMINI_BASE_URL"}


@functools.cache
def chat_model(connection: str, name: str, temperature: float | None, max_tokens: int | None) -> BaseChatModel:
    provider, options = access(connection)
    if provider == "openai":
        at_openai = options.get("base_url", _OWN_URLS["openai"]) == _OWN_URLS["openai"]
        options |= {"stream_usage": True, "use_responses_api": at_openai}
        # Many compatible servers know only the older name of the limit, which OpenAI's newer models refuse.
        if max_tokens and not at_openai and not name.removeprefix("gpt-").removeprefix("o")[:1].isdigit():
            options["extra_body"], max_tokens = {"max_tokens": max_tokens}, None
    given = {"temperature": temperature, "max_tokens": max_tokens}
    options |= {option: value for option, value in given.items() if value is not None}
    return init_chat_model(name, model_provider=provider, max_retries=0, streaming=True, **options)


def asking_for(model: Any, schema: dict[str, Any]) -> dict[str, Any]:
    """The options that ask `model` for a reply that fits `schema`."""
    options = {"response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}}
    # Given as an option of Chat Completions, it makes OpenAI's client refuse tools that are not strict.
    if getattr(model, "use_responses_api", None) is False:
        return {"extra_body": (model.extra_body or {}) | options}
    return options


def access(connection: str) -> tuple[str, dict[str, Any]]:
    """LangChain's name of the provider, and the address and key. These are always passed, so that no key of one
    connection goes to the address of another.
    """
    provider = setting(f"{connection}_PROVIDER") or connection.lower()
    if provider not in _LANGCHAIN_NAMES:
        raise ConnectionError(f"set {connection}_PROVIDER to one of {', '.join(_LANGCHAIN_NAMES)}; see .env.example")
    key, url = (_spelling(f"{connection}_{suffix}") for suffix in ("API_KEY", "BASE_URL"))
    base_url = setting(url)
    if provider == "ollama":
        base_url = _ollama_url(base_url or setting("OLLAMA_HOST") or "127.0.0.1")
    elif connection.lower() != provider:
        base_url = base_url or _OWN_URLS[provider]
    options = {"api_key": "unused" if base_url and not setting(key) else secret(key)}
    return _LANGCHAIN_NAMES[provider], options | ({"base_url": base_url} if base_url else {})


def _spelling(variable: str) -> str:
    return _ALIASES[variable] if setting(_ALIASES.get(variable, "")) else variable


def _ollama_url(host: str) -> str:
    """Ollama speaks OpenAI's API below `/v1`. Its address may lack the scheme, and then the port too."""
    if "://" not in host:
        host = f"http://{host}" + ("" if urlsplit(f"//{host}").port else ":11434")
    return f"{host.rstrip('/').removesuffix('/v1')}/v1"
