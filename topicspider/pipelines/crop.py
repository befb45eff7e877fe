"""Applies the crops that people made in the console to pages as they are fetched."""

from topicspider.analysis.body.cropping import apply_rules
from topicspider.analysis.markdown import render_text
from topicspider.engine.component import PagePipeline
from topicspider.items import KEPT, PageItem, Receipt
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome
from topicspider.store.review.crops import follow_own_crop


class CropPipeline(PagePipeline):
    """Comes after scoring, so that a crop never changes a verdict, and before the fingerprint."""

    def open_spider(self) -> None:
        self.run.deciders.append(_keep_own_crop)

    def annotate(self, item: PageItem) -> None:
        reading, body = item.visit.reading, item.visit.body
        if not reading or not body or item.text != body.text:  # a site's own spider knows better
            return
        with self.run.handle_store_errors():
            if rules := self.run.store.crop_rules.of(item.url):
                document = reading.document
                item.text = render_text(document, apply_rules(document, body.blocks, list(rules.values())))
                item.visit.cropped_text = item.text


def _keep_own_crop(item: PageItem, outcome: Outcome) -> Outcome:
    return outcome.with_write(_follow_own_crop) if outcome.is_page else outcome


def _follow_own_crop(store: Store, receipt: Receipt) -> None:
    if receipt.verdict == KEPT or receipt.article_id:
        follow_own_crop(store, receipt.article_id or receipt.url_id)
