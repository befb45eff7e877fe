"""Finds a page's body text and fields."""

from topicspider.analysis.extraction import extract_document
from topicspider.analysis.paging import next_part
from topicspider.analysis.stubs import needs_scripts
from topicspider.component import PagePipeline
from topicspider.items import SKIPPED, PageItem

_FIELDS = ("title", "text", "author", "published", "source", "language", "keywords", "images")


class BodyPipeline(PagePipeline):
    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.document:
            return
        page = extract_document(visit.document)
        visit.body = page.body
        for name in _FIELDS:
            if getattr(item, name) is None:  # a site's own spider knows better
                setattr(item, name, getattr(page, name))
        is_shell = needs_scripts(visit.document)
        if is_shell:
            self.crawler.stats.inc_value("topic/needs_scripts")
        if not (item.text or "").strip():
            item.text = None
            item.decide(SKIPPED, "empty without its scripts" if is_shell else "no text")
        elif visit.may_follow and (following := next_part(visit.document, page.body)):
            visit.next_part = following
            visit.urgent_links.append(following)
