"""Lets only kept pages on to feeds and later pipelines, in the form that `scrapy export` gives them."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from topicspider.engine.component import Component
from topicspider.items import KEPT, PageItem
from topicspider.results.exports.records import public


class KeptPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._articles: set[int] = set()

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        if item.visit.article_id:
            self._articles.add(item.visit.article_id)
            raise DropItem("part of an article, which follows whole when the run ends")
        if item.verdict != KEPT:
            raise DropItem(str(item.verdict))
        return public(dict(ItemAdapter(item)) | {"status": item.visit.status, "fetched_at": self.spider.store.db.now()})

    async def close_spider(self) -> None:
        for url_id in sorted(self._articles):
            record = self.spider.store.pages.record(url_id)
            if record and record["verdict"] == KEPT:
                await self.crawler.signals.send_catch_log_async(
                    signals.item_scraped, item=public(record), response=None, spider=self.spider
                )
