"""A page made of frames has its content in them, so they are fetched ahead of its links."""

from typing import Any

from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from topicspider.items import PageItem


class Frames(BaseSpiderMiddleware):
    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if isinstance(item, PageItem) and item.visit.reading:
            item.visit.urgent_links += item.visit.reading.outline.content_frames
        return item
