"""Gives a page its body text and fields."""

from topicspider.engine.component import PagePipeline
from topicspider.items import SKIPPED, PageItem

_FIELDS = ("title", "author", "published", "source", "language", "images")


class BodyPipeline(PagePipeline):
    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.reading:
            return
        content, is_shell = visit.reading.content, visit.reading.outline.needs_scripts
        visit.body = content.body
        found = {name: getattr(content, name) for name in _FIELDS}
        for name, value in (found | {"text": content.body.text, "keywords": content.body.keywords}).items():
            if getattr(item, name) is None:  # a site's own spider knows better
                setattr(item, name, value)
        if is_shell:
            self.crawler.stats.inc_value("topic/needs_scripts")
        if not (item.text or "").strip():
            item.text = None
            item.decide(SKIPPED, "empty without its scripts" if is_shell else "no text")
        elif visit.may_follow and content.next_part:
            visit.next_part = content.next_part
            visit.urgent_links.append(content.next_part)
