"""Applies what a site's own spider says of its pages: which to keep, and where their text is."""

import re
from dataclasses import replace

from scrapy.crawler import Crawler

from topicspider.engine.arguments import parse_arguments
from topicspider.engine.component import PagePipeline
from topicspider.errors import UserError
from topicspider.items import SKIPPED, PageItem


class SitePipeline(PagePipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        try:
            patterns = parse_arguments({"allow": getattr(self.spider, "keep", None)}).allow or []
        except UserError as error:
            raise UserError(str(error).replace("allow", "keep", 1)) from None
        self._keep = [re.compile(pattern) for pattern in patterns]

    def annotate(self, item: PageItem) -> None:
        reading, body = item.visit.reading, item.visit.body
        if item.verdict or not reading or not body or not item.text:
            return
        if self._keep and not any(pattern.search(item.url) for pattern in self._keep):
            item.decide(SKIPPED, "matches no keep pattern; only its links were read")
        elif item.text != body.text:  # the keywords count in the text that the spider chose
            paragraphs = set(item.text.split("\n\n"))
            blocks = [index for index, block in enumerate(reading.document.blocks) if block.text in paragraphs]
            item.visit.body = replace(body, blocks=blocks, text=body.text if blocks else item.text)
