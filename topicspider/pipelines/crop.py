"""Applies the crops that people made in the console to pages as they are fetched."""

from topicspider.analysis.body.cropping import apply_rules
from topicspider.analysis.markdown import render_text
from topicspider.engine.component import PagePipeline
from topicspider.items import KEPT, PageItem
from topicspider.store.review.crops import follow_own_crop


class CropPipeline(PagePipeline):
    """Comes after scoring, so that a crop never changes a verdict, and before the fingerprint."""

    def open_spider(self) -> None:
        self.spider.recorder.hooks.append(self._follow_own_crop)

    def annotate(self, item: PageItem) -> None:
        reading, body = item.visit.reading, item.visit.body
        if not reading or not body or item.text != body.text:  # a site's own spider knows better
            return
        with self.spider.minding_the_store():
            if rules := self.spider.store.crop_rules.of(item.url):
                document = reading.document
                item.text = render_text(document, apply_rules(document, body.blocks, list(rules.values())))

    def _follow_own_crop(self, item: PageItem) -> None:
        visit = item.visit
        if visit.reading and (item.verdict == KEPT or visit.article_id):
            follow_own_crop(self.spider.store, visit.article_id or visit.url_id)
