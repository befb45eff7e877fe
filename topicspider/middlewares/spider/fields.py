"""Fills in the fields that a site's own spider declares."""

from __future__ import annotations

import logging
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.items import PageItem
from topicspider.results.exports.records import FIELDS

logger = logging.getLogger("topicspider")


class DeclaredFields(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._fields: dict[str, Any] = getattr(crawler.spider, "fields", None) or {}
        if not self._fields:
            raise NotConfigured
        from topicspider.analysis.html.selection import check_fields

        check_fields(self._fields, reserved=FIELDS)

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, PageItem) and response:
            fill_fields(item, response, self._fields)
        return item


def fill_fields(item: PageItem, response: Response, fields: dict[str, Any]) -> None:
    """A value that the callback has set stands. Where a selector finds nothing, the usual extraction follows."""
    if not fields or item.verdict or not isinstance(response, HtmlResponse):
        return
    from topicspider.analysis.html.selection import parse_page, read_field

    page, document = parse_page(response.text), item.visit.document
    base_url = (document and document.base_url) or item.url
    for name, rule in fields.items():
        try:
            value = rule(response) if callable(rule) else read_field(name, rule, page, base_url)
        except Exception as error:  # the page and its links are worth more than one field
            logger.warning("The field %s of %s is left empty: %r", name, item.url, error)
            value = None
        if name not in FIELDS:
            item.extra.setdefault(name, value)
        elif getattr(item, name) is None:
            setattr(item, name, value or None)
