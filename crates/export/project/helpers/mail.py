"""Mail over SMTP."""

import asyncio
import re
import smtplib
import ssl
from email.message import EmailMessage
from typing import Any

from langgraph.runtime import get_runtime
from langgraph.types import RetryPolicy

from helpers.attempts import attempt
from helpers.connections import hidden, required, secret, setting
from helpers.errors import EmailError
from helpers.values import as_list, as_text

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


async def send_mail(
    connection: str, *, to: Any, subject: Any, body: Any, retry: RetryPolicy | None = None, timeout: float = 60
) -> None:
    message = EmailMessage()
    message["From"] = required(f"{connection}_FROM")
    recipients = ", ".join(as_text(address).strip() for address in as_list(to))
    if "@" not in recipients or _CONTROLS.search(recipients):
        raise EmailError(f"`{recipients!r}` is not a mail address")
    message["To"] = recipients
    message["Subject"] = _CONTROLS.sub(" ", as_text(subject)).strip()
    # A mail that is sent again after a crash has the same id, by which mailboxes drop the copy.
    message["Message-ID"] = f"<{get_runtime().execution_info.task_id}@{message['From'].addresses[0].domain}>"
    message.set_content(as_text(body), cte="quoted-printable")
    await attempt(lambda: asyncio.to_thread(_deliver, connection, message, timeout), retry, timeout)


def _deliver(connection: str, message: EmailMessage, timeout: float) -> None:
    host, port = required(f"{connection}_HOST"), setting(f"{connection}_PORT")
    security = setting(f"{connection}_SECURITY") or ("tls" if port == "465" else "starttls")
    if security not in _PORTS:
        raise ConnectionError(f"{connection}_SECURITY must be one of {', '.join(_PORTS)}")
    login = (user := setting(f"{connection}_USERNAME")) and (user, secret(f"{connection}_PASSWORD"))
    address, tls = (host, int(port or _PORTS[security])), ssl.create_default_context()
    try:
        client, options = (smtplib.SMTP_SSL, {"context": tls}) if security == "tls" else (smtplib.SMTP, {})
        with client(*address, timeout=timeout, **options) as server:
            if security == "starttls":
                server.starttls(context=tls)
            if login:
                server.login(*login)
            server.send_message(message)
    except OSError as error:
        raise EmailError(hidden(f"the mail server of `{connection.lower()}`: {error}")) from None
