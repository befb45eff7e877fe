"""Fingerprints a page's text. The commit compares it with the kept pages, so that all workers agree."""

from topicspider.analysis.text.fingerprint import fingerprint
from topicspider.analysis.urls.traps import Novelty
from topicspider.engine.component import PagePipeline
from topicspider.engine.run import Run
from topicspider.items import PageItem


class DedupePipeline(PagePipeline):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._novelty = Novelty()

    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if not (reading := visit.reading):
            return
        if item.text:
            visit.fingerprint = (
                reading.fingerprint if item.text == reading.content.body.text else fingerprint(item.text)
            )
        lines = item.text.split("\n") if item.text else [block.text for block in reading.document.blocks]
        visit.is_barren = not self._novelty.is_new(
            item.url, [*lines, item.title or "", *(link.anchor for link in visit.links)]
        )
