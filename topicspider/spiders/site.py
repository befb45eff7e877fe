"""The base of spiders for one site."""

from typing import Any

from topicspider.engine.plan import Plan
from topicspider.errors import UserError
from topicspider.spiders.topic import TopicSpider
from topicspider.store import may_exist
from topicspider.wording.messages import Message


class SiteSpider(TopicSpider):
    """A subclass sets `name`, `seeds` and any other argument of a topic crawl. Without keywords, all pages are kept."""

    name = ""  # so that Scrapy does not list this class as a spider

    keep: Any = None  # patterns of the URLs to keep; other pages are read for their links alone
    fields: Any = None  # name -> CSS or XPath selector, [selector] for all its matches, or a function of the response

    def _make_plan(self) -> Plan:
        plan = super()._make_plan()
        has_start = self.seeds or self.start_urls or self.search or type(self).start is not TopicSpider.start
        if not has_start and not may_exist(self.out) and not plan.is_trial:
            raise UserError(
                Message("{name} has nowhere to start: set seeds in its class, or give -a seeds=", name=self.name)
            )
        return plan
