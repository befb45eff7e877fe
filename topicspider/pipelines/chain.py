"""Runs the item pipelines as Scrapy does, but keeps each page tied to its fetch, and lets held-back pages go on."""

import logging
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from twisted.python.failure import Failure

from topicspider.engine.run import Run
from topicspider.items import PageItem
from topicspider.pipelines.about import AboutPipeline
from topicspider.pipelines.commit import KeptPipeline
from topicspider.pipelines.relevance import RelevancePipeline

logger = logging.getLogger("topicspider")


class PipelineChain(ItemPipelineManager):
    def __init__(self, *pipelines: Any, crawler: Crawler) -> None:
        super().__init__(*pipelines, crawler=crawler)
        self._run = Run.of(crawler)
        self._kept = next((one for one in pipelines if isinstance(one, KeptPipeline)), None)
        judging = [one for one in pipelines if isinstance(one, RelevancePipeline | AboutPipeline)]
        self._settling = [] if self._run.plan.is_trial else judging
        end = pipelines.index(self._kept) if self._kept else len(pipelines)
        self._early = [ItemPipelineManager(one, crawler=crawler) for one in pipelines[:end]]
        self._late = ItemPipelineManager(*pipelines[end + 1 :], crawler=crawler)

    async def process_item_async(self, item: Any) -> Any:
        for pipeline in self._early:
            result = await pipeline.process_item_async(item)
            item = item.take_over(result) if isinstance(item, PageItem) else result
        if self._settling and isinstance(item, PageItem) and item.visit.profile:
            raise DropItem("its verdict is settled when the run ends")
        return await self._late.process_item_async(self._kept.process_item(item) if self._kept else item)

    async def close_spider_async(self) -> None:
        for pipeline in self._settling if self._run.id else []:
            await pipeline.settle()
        if self._kept and self._run.id:
            with self._run.handle_store_errors():
                for record in self._run.store.pages.release_held_back():
                    await self._send_on(self._kept.fields_of(record))
        await super().close_spider_async()

    async def _send_on(self, record: dict[str, Any]) -> None:
        send, context = self._run.crawler.signals.send_catch_log_async, {"spider": self._run.crawler.spider}
        try:
            result = await self._late.process_item_async(record)
        except DropItem as error:
            await send(signals.item_dropped, item=record, exception=error, response=None, **context)
        except Exception:
            logger.exception("A pipeline failed on %s", record["url"])
            await send(signals.item_error, item=record, failure=Failure(), response=None, **context)
        else:
            await send(signals.item_scraped, item=result, response=None, **context)
