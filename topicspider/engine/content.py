"""Gives a page item its text and fields: those that a site's own spider declares, and else the extracted ones."""

import logging
from typing import Any

from scrapy.http import HtmlResponse, Response

from topicspider.items import CONTENT_FIELDS, PageItem
from topicspider.results.exports.records import FIELDS

logger = logging.getLogger("topicspider")


def fill_fields(item: PageItem, response: Response, fields: dict[str, Any]) -> None:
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
            item.extra[name] = value
        else:
            setattr(item, name, value or None)


def fill_content(item: PageItem) -> None:
    if item.verdict or not item.visit.reading:
        return
    content = item.visit.reading.content
    item.visit.body = content.body
    found = {name: getattr(content, name) for name in CONTENT_FIELDS}
    for name, value in (found | {"text": content.body.text, "keywords": content.body.keywords}).items():
        if getattr(item, name) is None:  # a site's own spider knows better
            setattr(item, name, value)
