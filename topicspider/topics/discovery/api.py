"""Calls a search engine's JSON API."""

import html
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import requests

from topicspider.analysis.urls import MAX_URL_LENGTH, normalise
from topicspider.errors import UserError
from topicspider.topics.discovery.results import Result

MAX_REPLY_BYTES = 10 * 2**20
TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 30

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes


def get(name: str, url: str, parameters: Mapping[str, str | int], headers: Mapping[str, str] | None = None) -> Reply:
    """Follows no redirect, since a key or a password would go along."""
    headers = {"Accept": "application/json", "Accept-Language": "*", "User-Agent": "topicspider", **(headers or {})}
    deadline = time.monotonic() + TIMEOUT_SECONDS
    body = bytearray()
    try:
        with requests.get(
            url, parameters, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
        ) as response:
            for chunk in response.iter_content(2**14):
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise UserError(f"{name} sent more than {MAX_REPLY_BYTES // 2**20} MB for one page of results")
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except requests.RequestException as error:
        raise UserError(f"cannot reach {name}: {failure_of(error)}") from None
    if response.is_redirect:
        target = one_line(response.headers["Location"].partition("?")[0])[:200]
        raise UserError(f"{name} redirects to {target}: if you trust that address, give it instead")
    return Reply(response.status_code, response.headers, bytes(body))


def failure_of(error: requests.RequestException) -> str:
    """In our own words, because the library's may quote a header or a URL with its password."""
    if isinstance(error, requests.Timeout):
        return "it did not answer in time"
    if isinstance(error, requests.exceptions.SSLError):
        return "its TLS certificate was refused, or it does not speak HTTPS"
    if isinstance(error, requests.ConnectionError):
        return "the connection failed"
    return type(error).__name__


def content_of(name: str, reply: Reply) -> dict[str, Any]:
    if reply.status != 200:
        raise UserError(f"{name} answered HTTP {reply.status}")
    try:
        content = json.loads(reply.body)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise UserError(f"{name} did not answer with search results in JSON: is that the right address?")
    return content


def results_of(entries: object, snippet_field: str) -> list[Result]:
    """The entries that are web pages. Engines also list magnet links, FTP files and answers without an address."""
    results = []
    for entry in entries if isinstance(entries, list) else []:
        try:
            url = normalise(str(entry["url"]))
        except (KeyError, TypeError, ValueError):
            continue
        if url.startswith(("http://", "https://")) and len(url) <= MAX_URL_LENGTH:
            title, snippet = (html.unescape(str(entry.get(field) or "")) for field in ("title", snippet_field))
            results.append(Result(url, one_line(title), one_line(snippet)))
    return results


def one_line(text: str) -> str:
    """Without the control characters by which a page could steer a terminal."""
    return _CONTROL.sub(" ", text).encode("utf-8", "replace").decode().strip()
