"""Finds the session ids among a fetch's cookies. Pages repeat them in links, forms and scripts."""

import re

from scrapy import Request
from scrapy.http import Response

# Another cookie may hold words of the page, such as the name of the article that was read last.
_SESSION_COOKIE = re.compile(
    rb"""(?:^|;)[^=;]*(?:sess|sid|auth(?!or)|token|jwt|logged|remember)[^=;]*="?([^\s;"]{16,})""", re.IGNORECASE
)


def session_ids(request: Request, response: Response) -> frozenset[bytes]:
    new_cookies = [header.partition(b";")[0] for header in response.headers.getlist("Set-Cookie")]
    return frozenset(_SESSION_COOKIE.findall(b";".join([*request.headers.getlist("Cookie"), *new_cookies])))
