"""Keeps a page's `document.cookie` in step with the crawl's jar, which alone decides what is sent."""

import re
from typing import Any

from scrapy import Request
from scrapy.http.cookies import CookieJar

_HTTP_ONLY = re.compile(r";\s*httponly", re.IGNORECASE)


class PageCookies:
    def __init__(self, jar: CookieJar | None) -> None:
        self._jar = jar
        self._known: set[str] = set()  # name=value

    def visible_at(self, url: str) -> list[dict[str, str]]:
        """The cookies that scripts at `url` may read."""
        if self._jar is None:
            return []
        jar, probe = self._jar, Request(url)
        jar.add_cookie_header(probe)
        sent = set((probe.headers.get("Cookie") or b"").decode(errors="replace").split("; "))
        self._known |= sent
        return [
            {"name": cookie.name, "value": cookie.value or "", "url": url, "path": "/"}
            for cookie in jar
            if f"{cookie.name}={cookie.value}" in sent
            and not any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "httpOnly", "Httponly")))
        ]

    def may_show(self, set_cookie: str) -> bool:
        self._known.add(set_cookie.partition(";")[0].strip())
        return not _HTTP_ONLY.search(set_cookie)

    def made_by_scripts(self, cookie_header: str) -> list[Any]:
        new = [pair for pair in cookie_header.split("; ") if "=" in pair and pair not in self._known]
        self._known.update(new)
        return [{"name": name, "value": value, "path": "/"} for name, _, value in (pair.partition("=") for pair in new)]
