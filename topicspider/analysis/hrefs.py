"""Addresses that a page names outside its links, where a malformed one is simply of no use."""

from topicspider.analysis.urls import resolve


def try_resolve(href: str, base: str | None, encoding: str = "utf-8") -> str | None:
    try:
        return resolve(href, base or "about:blank", encoding)
    except ValueError:
        return None
