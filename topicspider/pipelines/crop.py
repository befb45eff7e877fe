"""Applies the crops that people made in the console to pages as they are fetched."""

import time

from topicspider.analysis.body.cropping import apply_rules
from topicspider.analysis.markdown import render_text
from topicspider.engine.component import PagePipeline
from topicspider.items import KEPT, PageItem, Receipt
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.review.crop_rules import NOTICE_SECONDS
from topicspider.store.review.crops import follow_own_crop


class CropPipeline(PagePipeline):
    """Comes after scoring, so that a crop never changes a verdict, and before the fingerprint."""

    _no_rules_until = 0.0

    def open_spider(self) -> None:
        self.run.deciders.append(_keep_own_crop)

    def annotate(self, item: PageItem) -> None:
        reading, body = item.visit.reading, item.visit.body
        if not reading or not body or item.text != body.text:  # a site's own spider knows better
            return
        with self.run.handle_store_errors():
            if self._may_have_rules() and (rules := self.run.store.crop_rules.of(item.url)):
                document = reading.document
                item.text = render_text(document, apply_rules(document, body.blocks, list(rules.values())))
                item.visit.cropped_text = item.text

    def _may_have_rules(self) -> bool:
        """Most crawls have none, and a server is not asked that for each page."""
        if not self.run.store.db.is_remote:
            return True
        if time.monotonic() >= self._no_rules_until and not self.run.store.crop_rules.has_any():
            self._no_rules_until = time.monotonic() + NOTICE_SECONDS
        return time.monotonic() >= self._no_rules_until


def _keep_own_crop(item: PageItem, outcome: Outcome) -> Outcome:
    is_first_fetch = outcome.lease and not outcome.lease.is_revisit

    def write(store: Store, receipt: Receipt) -> None:
        if receipt.article_id or (receipt.verdict == KEPT and not is_first_fetch):
            follow_own_crop(store, receipt.article_id or receipt.url_id)

    return outcome.with_write(write) if outcome.is_page else outcome
