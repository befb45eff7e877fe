"""Calls a search engine's JSON API."""

import html
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from topicspider.analysis.urls import MAX_URL_LENGTH, try_resolve
from topicspider.errors import UserError
from topicspider.net.client import Client, Reply, RequestFailed
from topicspider.topics.discovery.results import Result
from topicspider.wording.messages import Message

MAX_REPLY_BYTES = 10 * 2**20
TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 30

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def get(name: str, url: str, parameters: Mapping[str, str | int], headers: Mapping[str, str] = {}) -> Reply:
    """Follows no redirect, since a key or a password would go along."""
    url += ("&" if "?" in url else "?") + urlencode(parameters)
    # SearXNG's limiter turns away a client that names no language or compression.
    usual = {"Accept": "application/json", "Accept-Language": "*", "Accept-Encoding": "gzip, deflate"}
    try:
        reply = Client(None, TIMEOUT_SECONDS, MAX_REPLY_BYTES).send(url, {**usual, **headers})
    except RequestFailed as failure:
        raise UserError(Message("cannot reach {name}: {cause}", name=name, cause=failure.reason)) from None
    if reply.location:
        target = one_line(reply.location.partition("?")[0])[:200]
        raise UserError(
            Message(
                "{name} redirects to {target}: if you trust that address, give it instead", name=name, target=target
            )
        )
    return reply


def content_of(name: str, reply: Reply) -> dict[str, Any]:
    if reply.status != 200:
        raise UserError(Message("{name} answered HTTP {status}", name=name, status=reply.status))
    try:
        content = json.loads(reply.body)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise UserError(
            Message("{name} did not answer with search results in JSON: is that the right address?", name=name)
        )
    return content


def results_of(entries: object, snippet_field: str) -> list[Result]:
    """The entries that are web pages. Engines also list magnet links, FTP files and answers without an address."""
    results = []
    for entry in entries if isinstance(entries, list) else []:
        url = try_resolve(str(entry.get("url"))) if isinstance(entry, dict) else None
        if url and len(url) <= MAX_URL_LENGTH:
            title, snippet = (html.unescape(str(entry.get(field) or "")) for field in ("title", snippet_field))
            results.append(Result(url, one_line(title), one_line(snippet)))
    return results


def one_line(text: str) -> str:
    """Without the control characters by which a page could steer a terminal."""
    return _CONTROL.sub(" ", text).encode("utf-8", "replace").decode().strip()
