"""HTTP requests."""

import asyncio
import uuid
from typing import Any
from urllib.parse import unquote, urlencode

import httpx
from langgraph.runtime import get_runtime
from langgraph.types import RetryPolicy

from helpers.attempts import attempt, pause_after
from helpers.connections import hidden, hidden_in_result, required, secret_headers, secret_map
from helpers.errors import HttpError
from helpers.values import as_list, as_object, as_text, json_or_none

_REDIRECTS = 10
_RESPONSE_BYTES = 10 << 20
_CREDENTIALS = ("authorization", "-token", "api-key", "apikey", "secret", "cookie")


async def request(
    method: str,
    url: str,
    *,
    connection: str | None = None,
    query: Any = None,
    headers: Any = None,
    retry: RetryPolicy | None = None,
    timeout: float = 30,
    **content: Any,
) -> dict[str, Any]:
    """Gives `status`, `headers`, `text` and `json`. `content` is one of `json`, `form` and `body`."""
    kind, body = _body(content)
    parameters = _pairs("query", query)
    own = httpx.Headers([(name, value.strip()) for name, value in _pairs("headers", headers)], encoding="utf-8")
    # The same for a task that is tried again, or that runs again after a crash.
    own.setdefault("idempotency-key", str(uuid.uuid5(uuid.NAMESPACE_OID, get_runtime().execution_info.task_id)))
    if kind:
        own.setdefault("content-type", kind)

    async def send() -> dict[str, Any]:
        target = _with_query(_bound(url, connection) if connection else _parsed(url), parameters)
        async with await asyncio.to_thread(httpx.AsyncClient, timeout=None) as client:
            return await _follow(client, client.build_request(method, target, headers=own, content=body), connection)

    return await attempt(send, retry, timeout, repeatable=method in ("GET", "HEAD"))


def _pairs(setting: str, given: Any) -> list[tuple[str, str]]:
    """None leaves a name out, and a list repeats it."""
    members = as_object(setting, given).items()
    return [(name, as_text(value)) for name, values in members for value in as_list(values) if value is not None]


def _body(content: dict[str, Any]) -> tuple[str | None, str | None]:
    match content:
        case {"json": value}:
            return "application/json", as_text([value])[1:-1]
        case {"form": fields}:
            return "application/x-www-form-urlencoded", urlencode(_pairs("form", fields))
        case {"body": text}:
            return "text/plain; charset=utf-8", as_text(text)
    return None, None


def _parsed(url: str) -> httpx.URL:
    try:
        if (parsed := httpx.URL(url)).scheme in ("http", "https") and parsed.host:
            return parsed
    except httpx.InvalidURL:
        pass
    raise HttpError(f"`{url.split('?')[0].split('@')[-1]}` is not a URL that starts with http:// or https://")


def _with_query(url: httpx.URL, pairs: list[tuple[str, str]]) -> httpx.URL:
    return url.copy_with(query=b"&".join(filter(None, [url.query, urlencode(pairs).encode()]))) if pairs else url


def _shown(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"", query=None, fragment=None, path=url.raw_path.decode().split("?")[0]))


def _bound(url: str, connection: str) -> httpx.URL:
    base = required(f"{connection}_BASE_URL")
    if not url or url.startswith("?"):
        url = base + url
    elif "://" not in url.split("?")[0]:
        url = f"{base.rstrip('/')}/{url.lstrip('/')}"
    if not _is_below(target := _parsed(url), connection):
        raise HttpError(f"{_shown(target)} is not below {base}, the base URL of the connection `{connection.lower()}`")
    return target


def _is_below(url: httpx.URL, connection: str) -> bool:
    base = _parsed(required(f"{connection}_BASE_URL"))
    # Some servers decode a path before they resolve its dots.
    climbs = ".." in unquote(url.path).replace("\\", "/").replace(";", "/").split("/")
    return _same_origin(url, base) and not climbs and f"{url.path}/".startswith(f"{base.path.rstrip('/')}/")


def _same_origin(one: httpx.URL, other: httpx.URL) -> bool:
    return (one.scheme, one.netloc) == (other.scheme, other.netloc)


async def _follow(client: httpx.AsyncClient, hop: httpx.Request, connection: str | None) -> dict[str, Any]:
    """Follows redirects itself, so that credentials go only where they belong."""
    for _ in range(_REDIRECTS + 1):
        name, lent = f"{hop.method} {_shown(hop.url)}", {}
        if connection and _is_below(hop.url, connection):
            hop.headers.update(lent := secret_headers(connection))
            hop.url = _with_query(hop.url, list(secret_map(f"{connection}_QUERY").items()))
        try:
            response = await client.send(hop, stream=True)
            if response.next_request is None:
                return await _result(name, response)
            await response.aclose()
        except httpx.LocalProtocolError:
            raise HttpError(f"a header of {name} would hold a line break or a control character") from None
        except httpx.RequestError as error:
            what = "could not be reached" if isinstance(error, httpx.ConnectError) else "gave no complete answer"
            raise HttpError(hidden(f"{name} {what}: {error}"), passing=0) from None
        leaves, hop = not _same_origin(hop.url, response.next_request.url), response.next_request
        if hop.method != response.request.method:
            hop.headers.pop("content-type", None)
        for header in list(hop.headers):
            if header in lent or (leaves and any(sign in header for sign in _CREDENTIALS)):
                del hop.headers[header]
    raise HttpError(f"{hop.method} {_shown(hop.url)} was reached after more than {_REDIRECTS} redirects")


async def _result(name: str, response: httpx.Response) -> dict[str, Any]:
    body, status = bytearray(), response.status_code
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _RESPONSE_BYTES:
            raise HttpError(f"{name} answered with more than {_RESPONSE_BYTES >> 20} MiB")
    text = body.decode(response.encoding or "utf-8", errors="replace").removeprefix("\ufeff")
    if status >= 400:
        refusal = f"{name} answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
        message = ": ".join(filter(None, [refusal, text.strip()]))
        raise HttpError(hidden(message), pause_after(status, response.headers.get("retry-after")))
    text, headers = hidden_in_result(text), {key: hidden_in_result(value) for key, value in response.headers.items()}
    return {"status": status, "headers": headers, "text": text, "json": json_or_none(text)}
