"""Finds the session ids among a fetch's cookies. Pages repeat them in links, forms and scripts."""

import re

from scrapy import Request
from scrapy.http import Response

# Another cookie may hold words of the page, such as the name of the article that was read last.
_SESSION_COOKIE = re.compile(
    rb"""(?:^|;)[^=;]*(?:sess|sid|auth(?!or)|token|jwt|logged|remember)[^=;]*="?([^\s;"]{16,})""", re.IGNORECASE
)
_RANDOM = re.compile(rb"(?=[a-zA-Z]{0,40}\d|[A-Z]{0,40}[a-z]{1,40}[A-Z])[a-zA-Z\d]{12}")


def session_ids(request: Request, response: Response) -> frozenset[bytes]:
    new_cookies = [header.partition(b";")[0] for header in response.headers.getlist("Set-Cookie")]
    return frozenset(_SESSION_COOKIE.findall(b";".join([*request.headers.getlist("Cookie"), *new_cookies])))


def visitor_ids(request: Request, response: Response) -> frozenset[bytes]:
    """Where no login is known, only what looks drawn at random: `last_session=opening-keynote` names a page."""
    return frozenset(one for one in session_ids(request, response) if _RANDOM.search(one) and b"://" not in one)


def with_session_ids(html: str, ids: frozenset[bytes]) -> str:
    """A stored page, with the present ids where its addresses have stars."""
    by_length = {len(one): one.decode("latin-1") for one in sorted(ids)}
    return re.sub(r"(?<==)\*{16,}", lambda stars: by_length.get(len(stars[0]), stars[0]), html)
