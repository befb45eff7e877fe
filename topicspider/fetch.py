"""Fetches single pages outside a crawl, within the same limits and behind the same address guard."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import responses
from string import punctuation
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import HtmlResponse
from scrapy.http.cookies import CookieJar
from scrapy.settings import BaseSettings

from topicspider.analysis.urls import join, normalise, origin_of
from topicspider.errors import UserError
from topicspider.guard import Guard
from topicspider.net.client import DOWNLOAD_DEFAULTS, Client, RequestFailed
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason

_MAX_REDIRECTS = 10
_HARMLESS_HEADERS = ("user-agent", "accept", "accept-language")  # any other may hold a secret


@dataclass(frozen=True)
class WebPage:
    url: str  # after redirects
    body: bytes
    content_type: str
    text: str
    encoding: str


def fetch(url: str, guard: Guard | None = None, settings: Mapping[str, Any] | None = None) -> WebPage:
    """GETs `url`, or raises UserError with the cause. Without a `guard`, the user is taken to have named its host.

    `settings` may change any of DOWNLOAD_DEFAULTS.
    """
    try:
        named = normalise(url)
    except ValueError:
        raise UserError(Message("cannot fetch {url}: {cause}", url=url, cause=Reason("malformed_link"))) from None
    try:
        return _follow(url, *_client_for(named, guard, BaseSettings(settings)))
    except RequestFailed as failure:
        raise UserError(Message("cannot fetch {url}: {cause}", url=named, cause=failure.reason)) from None


def _client_for(url: str, guard: Guard | None, given: BaseSettings) -> tuple[Client, dict[str, str]]:
    """Scrapy's own defaults, which have the priority 0, give way to ours."""
    chosen = BaseSettings(
        {name: given[name] if given.getpriority(name) else DOWNLOAD_DEFAULTS[name] for name in DOWNLOAD_DEFAULTS}
    )
    values: list[Any] = []
    for name, read in (
        ("DOWNLOAD_TIMEOUT", chosen.getfloat),
        ("DOWNLOAD_MAXSIZE", chosen.getint),
        ("DOWNLOAD_VERIFY_CERTIFICATES", chosen.getbool),
        ("DEFAULT_REQUEST_HEADERS", chosen.getdict),
    ):
        try:
            values.append(read(name))
        except (TypeError, ValueError):
            raise UserError(
                Message("the setting {name} must be like {value}", name=name, value=json.dumps(DOWNLOAD_DEFAULTS[name]))
            ) from None
    timeout, max_size, verifies, headers = values
    client = Client(guard or Guard([url], chosen.getlist("TOPIC_ALLOW_NETWORKS")), timeout, max_size, verifies)
    headers = {"User-Agent": chosen["USER_AGENT"], **headers}
    return client, {name.lower(): str(value) for name, value in headers.items() if value is not None}


def _follow(url: str, client: Client, headers: dict[str, str]) -> WebPage:
    jar = CookieJar()
    for _ in range(_MAX_REDIRECTS + 1):
        request = Request(normalise(url))
        jar.add_cookie_header(request)
        cookies = request.headers.get("Cookie")
        reply = client.send(url, ({"cookie": cookies.decode()} if cookies else {}) | headers)
        received = {name: reply.headers.getlist(name) for name in ("Content-Type", "Set-Cookie")}
        page = HtmlResponse(request.url, headers=received, body=reply.body)
        if not reply.location:
            if reply.status >= 300:
                raise RequestFailed(Reason("http_error", status=reply.status, phrase=responses.get(reply.status, "")))
            return WebPage(normalise(url), page.body, reply.headers.get("Content-Type", ""), page.text, page.encoding)
        jar.extract_cookies(page, request)
        url = _target(reply.location, url)
        if origin_of(normalise(url)) != origin_of(request.url):
            headers = {name: headers[name] for name in _HARMLESS_HEADERS if name in headers}
    raise RequestFailed(Reason("too_many_redirects"))


def _target(location: str, url: str) -> str:
    try:
        target = join(quote(location, punctuation, "latin-1"), url)
    except ValueError:
        raise RequestFailed(Reason("redirect_malformed")) from None
    if not target.startswith(("http://", "https://")):
        raise RequestFailed(Reason("redirect_off_web"))
    return target
