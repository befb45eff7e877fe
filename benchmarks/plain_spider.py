"""What a Scrapy user would write instead. speed.py runs it."""

from urllib.parse import urlsplit

import scrapy
from scrapy.linkextractors import LinkExtractor


class PlainSpider(scrapy.Spider):
    """work=links follows links; work=text also runs trafilatura."""

    name = "plain"

    async def start(self):
        seeds = self.seeds.split(",")
        self.links = LinkExtractor(allow_domains=[urlsplit(seed).netloc for seed in seeds])
        for url in seeds:
            yield scrapy.Request(url)

    def parse(self, response):
        item = {"url": response.url, "title": response.css("title::text").get()}
        yield from response.follow_all(self.links.extract_links(response))
        if self.work == "text":
            import trafilatura

            item["text"] = trafilatura.extract(response.text, include_comments=False)
        yield item
