"""Sends a delivery as an e-mail digest, through the server that the environment names."""

import os
import re
import smtplib
from contextlib import closing
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, parseaddr
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from topicspider.authorities import tls_context
from topicspider.errors import UserError
from topicspider.results.subscriptions.alerts import as_text
from topicspider.store.watching.changes import KINDS, NEW
from topicspider.wording.messages import Message
from topicspider.wording.terminal import plain

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(?:\.[\w-]+)*")
_LOCAL = re.compile(r"localhost|127\.\d+\.\d+\.\d+|::1")
_TIMEOUT = 20


def checked_target(address: str) -> str:
    if not _ADDRESS.fullmatch(address):
        raise UserError(Message("{address!r} is not one e-mail address, such as name@example.org", address=address))
    _server()
    return address


def send(address: str, delivery: dict[str, Any]) -> None:
    """Raises UserError unless the server takes the message."""
    server, message = _server(), _digest(address, delivery)
    try:
        with closing(_connect(server)) as smtp:
            _log_in(smtp, server)
            smtp.send_message(message)
    except smtplib.SMTPAuthenticationError:
        raise UserError(Message("{host} refused the user name or TOPIC_SMTP_PASSWORD", host=server.hostname)) from None
    except UnicodeError:
        raise UserError(Message("the mail server's name, user and password must be ASCII")) from None
    except OSError as error:  # smtplib's own errors too
        raise UserError(
            Message("cannot send mail through {host}: {cause}", host=server.hostname, cause=error)
        ) from None


def _server() -> SplitResult:
    try:
        server = urlsplit(os.environ.get("TOPIC_SMTP_URL", ""))
        is_valid = server.scheme in ("smtp", "smtps") and server.hostname and server.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UserError(
            Message("set the variable TOPIC_SMTP_URL to your mail server, as in smtp://user@mail.example.org:587")
        )
    return server


def _connect(server: SplitResult) -> smtplib.SMTP:
    host = server.hostname or ""
    if server.scheme == "smtps":
        return smtplib.SMTP_SSL(host, server.port or 465, timeout=_TIMEOUT, context=tls_context())
    return smtplib.SMTP(host, server.port or (587 if server.username else 25), timeout=_TIMEOUT)


def _log_in(smtp: smtplib.SMTP, server: SplitResult) -> None:
    smtp.ehlo_or_helo_if_needed()
    # On this machine, where certificates are often self-signed, only a server that insists gets encryption.
    insists = server.username and smtp.has_extn("starttls") and not smtp.has_extn("auth")
    if server.scheme == "smtp" and (insists or not _LOCAL.fullmatch(server.hostname or "")):
        if smtp.has_extn("starttls"):
            smtp.starttls(context=tls_context())
        elif server.username:
            raise UserError(Message("{host} offers no encryption, so the password was not sent", host=server.hostname))
    if server.username:
        smtp.login(unquote(server.username), os.environ.get("TOPIC_SMTP_PASSWORD") or unquote(server.password or ""))


def _digest(address: str, delivery: dict[str, Any]) -> EmailMessage:
    pages, query = delivery["pages"], delivery["query"]
    sender = plain(os.environ.get("TOPIC_MAIL_FROM", "")) or address
    if not _ADDRESS.fullmatch(parseaddr(sender)[1]):
        raise UserError(Message("TOPIC_MAIL_FROM is not an e-mail address"))
    counts = {change: sum(page["change"] == change for page in pages) for change in KINDS}
    news = " and ".join(", ".join(f"{count} {kind}" for kind, count in counts.items() if count).rsplit(", ", 1))
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"], message["To"] = sender, address
    message["Subject"] = f"{news} page{'s' * (len(pages) > 1)}" + (f": {plain(query, 100)}" if query else "")
    message["Date"] = format_datetime(datetime.fromisoformat(delivery["created_at"]))
    message["Message-ID"] = f"<{delivery['id']}@topicspider.invalid>"
    message["Auto-Submitted"] = "auto-generated"
    ending = f"-- \nSent by topicspider, for subscription {delivery['subscription']} of the crawl {delivery['crawl']}."
    message.set_content("\n\n".join([*map(_paragraph, pages), ending]))
    return message


def _paragraph(page: dict[str, Any]) -> str:
    title = plain(page["title"] or "(no title)", 200) + f" ({page['change']})" * (page["change"] != NEW)
    return f"{title}\n{page['url']}\n{as_text(page)}"
