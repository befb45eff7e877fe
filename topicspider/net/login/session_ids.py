"""Finds the session ids among a fetch's cookies. Pages repeat them in links, forms and scripts."""

import re
from collections.abc import Container

from scrapy import Request
from scrapy.http import Response

from topicspider.analysis.urls.sessions import starred

# Another cookie may hold words of the page, such as the name of the article that was read last.
_SESSION_COOKIE = re.compile(
    rb"""(?:^|;)[^=;]*(?:sess|sid|auth(?!or)|token|jwt|logged|remember)[^=;]*="?([^\s;"]{16,})""", re.IGNORECASE
)
_RANDOM = re.compile(rb"(?=[a-zA-Z]{0,40}\d|[A-Z]{0,40}[a-z]{1,40}[A-Z])[a-zA-Z\d]{12}")
_COOKIE = re.compile(rb"""([^=;\s]+)="?([^\s;"]{16,})""")
_MARKUP = re.compile(rb"(<script\b.*?(?:</script|\Z)|<[a-z][^<>]*)", re.IGNORECASE | re.DOTALL)
_HAS_ADDRESS = re.compile(rb"<(?:a|area|base|link|img|source|i?frame|embed|object)\s|<meta\s.*refresh", re.IGNORECASE)


def session_ids(request: Request, response: Response, login_cookies: Container[str] = ()) -> frozenset[bytes]:
    """`login_cookies` names those that signing in has set, whose names may say nothing."""
    new_cookies = [header.partition(b";")[0] for header in response.headers.getlist("Set-Cookie")]
    cookies = b";".join([*request.headers.getlist("Cookie"), *new_cookies])
    own = [value for name, value in _COOKIE.findall(cookies) if name.decode("latin-1") in login_cookies]
    return frozenset([*_SESSION_COOKIE.findall(cookies), *filter(_is_random, own)])


def visitor_ids(request: Request, response: Response) -> frozenset[bytes]:
    """Where no login is known, only what looks drawn at random: `last_session=opening-keynote` names a page."""
    return frozenset(filter(_is_random, session_ids(request, response)))


def starred_in_page(html: bytes, ids: frozenset[bytes], is_signed_in: bool) -> bytes:
    """Scripts and forms keep theirs, which a spider's callback may have to send back. So do a visitor's links."""
    credentials = frozenset(filter(_is_random, ids) if is_signed_in else ())
    pieces = _MARKUP.split(html)
    pieces[::2] = [starred(text, ids) if len(text) > 15 else text for text in pieces[::2]]
    pieces[1::2] = [starred(tag, credentials) if _HAS_ADDRESS.match(tag) else tag for tag in pieces[1::2]]
    return b"".join(pieces)


def _is_random(value: bytes) -> bool:
    return _RANDOM.search(value) is not None and b"://" not in value


def with_session_ids(html: str, ids: frozenset[bytes]) -> str:
    """A stored page, with the present ids where its addresses have stars."""
    by_length = {len(one): one.decode("latin-1") for one in sorted(ids)}
    return re.sub(r"(?<==)\*{16,}", lambda stars: by_length.get(len(stars[0]), stars[0]), html)
