"""Refuses private addresses early, with a reason. The download handler then connects only to judged ones."""

from scrapy import Request

from topicspider.engine.component import Component


class AddressGuard(Component):
    async def process_request(self, request: Request) -> None:
        await self.spider.resolver.check(request.url, must_resolve=not request.meta.get("proxy"))
