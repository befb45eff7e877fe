"""Judges a page by its body text: whether it has any, whether it goes on, and whether its spider wants it."""

from topicspider.analysis.body.main_text import chosen_body
from topicspider.analysis.urls.patterns import matches
from topicspider.engine.component import PagePipeline
from topicspider.items import SKIPPED, PageItem
from topicspider.wording.reasons import Reason


class BodyPipeline(PagePipeline):
    def annotate(self, item: PageItem) -> None:
        visit = item.visit
        if item.verdict or not visit.reading:
            return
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
        if (keep := self.run.plan.given.keep) and not matches(keep, item.url, in_doubt=True):
            item.decide(SKIPPED, Reason("not_kept"))
        elif item.text != body.text:  # the keywords count in the text that the spider chose
            item.visit.body = chosen_body(reading.document, body, item.text)
