"""Reads what Scrapy's downloader returns: a response's headers, or the cause of an error."""

import re
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime

from OpenSSL import SSL
from scrapy import exceptions
from scrapy.http import Response
from service_identity import CertificateError, VerificationError
from twisted.internet.error import ConnectError, ConnectionLost

from topicspider.analysis.urls.sessions import may_hold_session
from topicspider.items import Reply
from topicspider.wording.reasons import Reason

REDIRECT_CODES = (301, 302, 303, 307, 308)
NETWORK_ERRORS: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "unknown_host",
    exceptions.DownloadConnectionRefusedError: "connection_refused",
    exceptions.DownloadTimeoutError: "timed_out",
    exceptions.ResponseDataLossError: "reply_broke_off",
    exceptions.DownloadFailedError: "connection_broke",
    ConnectionLost: "connection_broke",
    ConnectError: "cannot_connect",
}
_LONGEST_RETRY_AFTER = 86400
_MAY_BE_SECRET = re.compile(
    "cookie|auth(?!or$)|token|secret|sess|credential|passw|[cx]srf|jwt|bearer|nonce|ticket|key$|(?:^|-)sid$",
    re.IGNORECASE,
)


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def reply_of(response: Response) -> Reply:
    named = ((name.decode("latin-1"), values) for name, values in response.headers.items())
    headers = [
        (name, value.decode("latin-1")) for name, values in named if not _MAY_BE_SECRET.search(name) for value in values
    ]
    headers = [(name, value) for name, value in headers if name == "Location" or not may_hold_session(value)]
    return Reply(response.status, headers, None if "download_stopped" in response.flags else response.body)


def location(response: Response) -> str:
    """The Location header, with raw bytes in it escaped as they are: their encoding is the server's business."""
    raw = response.headers.get("Location") or b""
    return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in raw)


def retry_after(response: Response) -> float:
    """The seconds that the host asks for, given as a number or as a date."""
    value = (header(response, "Retry-After") or "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            sent = header(response, "Date")  # the host's clock may differ from ours
            now = parsedate_to_datetime(sent).timestamp() if sent else time.time()
            seconds = parsedate_to_datetime(value).timestamp() - now
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def describe(error: BaseException) -> Reason:
    for cause in _causes(error):
        if isinstance(cause, VerificationError | CertificateError):
            return Reason("bad_certificate")
        if isinstance(cause, SSL.Error) and not isinstance(cause, SSL.SysCallError | SSL.ZeroReturnError):
            # OpenSSL has one class of error, and names the kind in its own stack of them.
            return Reason("bad_certificate" if "certificate verify failed" in str(cause) else "tls_failed")
    known = (Reason(code) for kind, code in NETWORK_ERRORS.items() if isinstance(error, kind))
    return next(known, None) or Reason("other", text=f"{type(error).__name__}: {error}"[:300])


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for cause in filter(None, [error.__cause__, *(failure.value for failure in getattr(error, "reasons", ()))]):
        yield from _causes(cause)
