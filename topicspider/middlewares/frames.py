"""A page made of frames has its content in them, so they are fetched ahead of its links."""

from typing import Any

from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.items import PageItem

_MAX_OWN_TEXT = 300  # beyond this, a page's frames are likelier to be advertisements than its content


class Frames(BaseSpiderMiddleware):
    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, PageItem) and (document := item.visit.document) and item.visit.links:
            frames = [link.url for link in document.links if link.is_frame]
            if frames and (len(document.text) < _MAX_OWN_TEXT or document.tree.css_first("frameset")):
                item.visit.urgent_links += frames
        return item
