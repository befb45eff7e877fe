"""Finds the session ids among a fetch's cookies. Pages repeat them in links, forms and scripts."""

import re
from collections.abc import Collection, Container
from http.cookiejar import Cookie
from urllib.parse import unquote_to_bytes

from scrapy import Request
from scrapy.http import Response

from topicspider.analysis.urls.sessions import starred

# Another cookie may hold words of the page, such as the name of the article that was read last.
_SESSION_NAME = r"sess(?!ment|or)|sid(?![eiuy])"  # but not "assessment" or "sidebar"
_SECRET_NAME = re.compile(rf"{_SESSION_NAME}|auth(?!or)|token|jwt|logged|remember", re.IGNORECASE)
# A name, a slug, a date, a mail address, or the address to return to.
_WORDING = re.compile(rb"https?://.*|/?(?:(?:[A-Z]?[a-z]+|\d{1,4})[-_.+@/:?=& ])+(?:[A-Z]?[a-z]+|\d{1,8})?")
_RANDOM = re.compile(rb"(?=[a-zA-Z]{0,40}\d|[A-Z]{0,40}[a-z]{1,40}[A-Z])[a-zA-Z\d]{12}")
_COOKIE = re.compile(rb"""(?:^|;)([^=;]*)="?([^\s;"]{16,})""")
_MARKUP = re.compile(rb"(<script\b.*?(?:</script|\Z)|<[a-z][^<>]*)", re.IGNORECASE | re.DOTALL)
_HAS_ADDRESS = re.compile(rb"<(?:a|area|base|link|img|source|i?frame|embed|object)\s|<meta\s.*refresh", re.IGNORECASE)


def session_ids(request: Request, response: Response, login_cookies: Container[str] = ()) -> frozenset[bytes]:
    """`login_cookies` names those that signing in has set, whose names may say nothing."""
    new_cookies = [header.partition(b";")[0] for header in response.headers.getlist("Set-Cookie")]
    cookies = b";".join([*request.headers.getlist("Cookie"), *new_cookies])
    named = [(name.decode("latin-1").strip(), value) for name, value in _COOKIE.findall(cookies)]
    return frozenset(
        value
        for name, value in named
        if (_SECRET_NAME.search(name) or (name in login_cookies and _is_random(value))) and not _is_wording(value)
    )


def credentials_among(cookies: Collection[Cookie]) -> set[str]:
    """The names of those that may hold the session. Beside one that plainly does, others name a user or a workspace."""
    plain = {
        cookie.name
        for cookie in cookies
        if re.search(_SESSION_NAME, cookie.name, re.IGNORECASE)
        or any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly", "HTTPOnly")))
    }
    return plain or {cookie.name for cookie in cookies}


def visitor_ids(request: Request, response: Response) -> frozenset[bytes]:
    """Where no login is known, only what looks drawn at random."""
    return frozenset(filter(_is_random, session_ids(request, response)))


def starred_in_page(html: bytes, ids: frozenset[bytes], is_signed_in: bool) -> bytes:
    """Scripts and forms keep theirs, which a spider's callback may have to send back. So do a visitor's links."""
    credentials = frozenset(filter(_is_random, ids) if is_signed_in else ())
    pieces = _MARKUP.split(html)
    pieces[::2] = [starred(text, ids) if len(text) > 15 else text for text in pieces[::2]]
    pieces[1::2] = [starred(tag, credentials) if _HAS_ADDRESS.match(tag) else tag for tag in pieces[1::2]]
    return b"".join(pieces)


def _is_wording(value: bytes) -> bool:
    return _WORDING.fullmatch(unquote_to_bytes(value)) is not None


def _is_random(value: bytes) -> bool:
    return _RANDOM.search(value) is not None


def with_session_ids(html: str, ids: frozenset[bytes]) -> str:
    """A stored page, with the present ids where its addresses have stars."""
    by_length = {len(one): one.decode("latin-1") for one in sorted(ids)}
    return re.sub(r"(?<==)\*{16,}", lambda stars: by_length.get(len(stars[0]), stars[0]), html)
