"""Gives a page its body text and fields, as extracted or as a site's own spider chose them."""

import re
from dataclasses import replace

from topicspider.engine.component import PagePipeline
from topicspider.items import SKIPPED, PageItem
from topicspider.wording.reasons import Reason

_FIELDS = ("title", "author", "published", "source", "language", "images")


class BodyPipeline(PagePipeline):
    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.reading:
            return
        fill_content(item)
        if is_shell := visit.reading.outline.needs_scripts:
            self.crawler.stats.inc_value("topic/needs_scripts")
        if not (item.text or "").strip():
            item.text = None
            item.decide(SKIPPED, Reason("needs_scripts" if is_shell else "no_text"))
        elif visit.may_follow and (next_part := visit.reading.content.next_part):
            visit.next_part = next_part
            visit.urgent_links.append(next_part)


class SitePipeline(PagePipeline):
    """Applies what a site's own spider says of its pages: which to keep, and where their text is."""

    def annotate(self, item: PageItem) -> None:
        reading, body = item.visit.reading, item.visit.body
        if item.verdict or not reading or not body or not item.text:
            return
        if (keep := self.run.plan.given.keep) and not any(re.search(pattern, item.url) for pattern in keep):
            item.decide(SKIPPED, Reason("not_kept"))
        elif item.text != body.text:  # the keywords count in the text that the spider chose
            paragraphs = set(item.text.split("\n\n"))
            blocks = [index for index, block in enumerate(reading.document.blocks) if block.text in paragraphs]
            item.visit.body = replace(body, blocks=blocks, text=body.text if blocks else item.text)


def fill_content(item: PageItem) -> None:
    if item.verdict or not item.visit.reading:
        return
    content = item.visit.reading.content
    item.visit.body = content.body
    found = {name: getattr(content, name) for name in _FIELDS}
    for name, value in (found | {"text": content.body.text, "keywords": content.body.keywords}).items():
        if getattr(item, name) is None:  # a site's own spider knows better
            setattr(item, name, value)
