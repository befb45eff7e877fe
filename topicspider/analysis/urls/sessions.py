"""Parameters that may hold a session id, or as well name a page: `sid` is a story on some sites."""

import re
from collections.abc import Iterable
from html import unescape

from topicspider.analysis.urls import join, origin_of, try_resolve

_MAY_BE_SESSION = re.compile(r"(?<=[?&])(?:s|sid|session(?:_?id)?|sess(?:_?id)?)=[0-9a-z]{26,}(?=&|$)", re.IGNORECASE)
_LINK_WITH_SESSION = re.compile(
    r"""href=["']([^"'<>@]{0,500}?[?&;](?:s|\w*sid|\w*sess\w*|cfid|zenid)=[^"'<>@]{1,500})""", re.IGNORECASE
)
_NAMED_LIKE_SESSION = re.compile(r"[?&;](?:s|\w{0,20}(?:sid|token|sess\w{0,20}))=[^&;\s]", re.IGNORECASE)
_LEAST_SHARE = 2 / 3  # of a page's links to its own host; some are written by hand


def shared_session(page_url: str, link_urls: Iterable[str]) -> str | None:
    """The `name=value` that a page has put on its links, wherever they lead."""
    origin = origin_of(page_url) + "/"
    own = {url for url in link_urls if url.startswith(origin) and url != page_url}
    found = [parameter for url in own if "=" in url for parameter in _MAY_BE_SESSION.findall(url)]
    return found[0] if len(set(found)) == 1 and len(found) >= max(2, _LEAST_SHARE * len(own)) else None


def may_hold_session(text: str) -> bool:
    """Whether some address in a page or a header has a parameter that is named like a session id or a token."""
    return _NAMED_LIKE_SESSION.search(text) is not None


def without_parameter(url: str, parameter: str) -> str:
    address, _, query = url.partition("?")
    query = "&".join(part for part in query.split("&") if part != parameter)
    return f"{address}?{query}" if query else address


def adds_session(url: str, longer: str) -> bool:
    """Whether `longer` is `url` with what may be a session id."""
    return any(without_parameter(longer, parameter) == url for parameter in _MAY_BE_SESSION.findall(longer))


def as_written(url: str, html: str, page_url: str) -> str | None:
    """The address as the page's link has it, if `url` is that without a session id."""
    for href in map(unescape, _LINK_WITH_SESSION.findall(html)):
        tidy = try_resolve(href, page_url)
        if tidy and (tidy == url or adds_session(url, tidy)) and (written := join(href, page_url)) != url:
            return written
    return None


def starred(data: bytes, session_ids: Iterable[bytes]) -> bytes:
    for one in sorted(session_ids, key=len, reverse=True):
        data = data.replace(one, b"*" * len(one))
    return data
