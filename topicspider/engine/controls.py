"""Refuses those of Scrapy's usual controls that a topic crawl cannot obey, and says what to use in their place."""

import re

from scrapy import Spider
from scrapy.settings import BaseSettings, default_settings
from scrapy.spiders import Rule

from topicspider.engine.defaults import DEFAULTS
from topicspider.errors import UserError
from topicspider.wording.messages import Message

_ORDER = Message("links are fetched by their promise, or in the order found if there is no topic")
_FRONTIER = Message("the crawl's database is its queue, and has each URL once; -a revisit= fetches pages again")
_SETTINGS = {
    "JOBDIR": Message("give -a out=FOLDER, and the same command continues the crawl"),
    "DEPTH_PRIORITY": _ORDER,
    "SCHEDULER_PRIORITY_QUEUE": _ORDER,
    "SCHEDULER_MEMORY_QUEUE": _ORDER,
    "SCHEDULER_DISK_QUEUE": _ORDER,
    "DUPEFILTER_CLASS": _FRONTIER,
    "SCHEDULER": Message("{cure}, and workers share it with -a out=postgresql://...", cure=_FRONTIER),
}
_ATTRIBUTES = {
    "start_requests": Message("define `async def start(self)`, or set seeds"),
    "sitemap_urls": Message("set seeds, which may be sitemaps"),
    "sitemap_rules": Message("set allow and keep, and choose a callback in parse"),
}


def check_controls(spider: Spider, settings: BaseSettings, is_trial: bool) -> None:
    for name, cure in _SETTINGS.items():
        usual = DEFAULTS.get(name, getattr(default_settings, name))
        if not is_trial and str(settings[name] or "0") != str(usual or "0"):
            raise UserError(
                Message(
                    "{spider} cannot obey the setting {name}: {cure}."
                    " If other spiders need the setting, move it to their custom_settings",
                    spider=spider.name,
                    name=name,
                    cure=cure,
                )
            )
    for name, cure in _ATTRIBUTES.items():
        if getattr(spider, name, None):
            raise UserError(Message("{spider} cannot use {name}: {cure}", spider=spider.name, name=name, cure=cure))
    for domain in getattr(spider, "allowed_domains", None) or ():
        if re.search(r"/|:\d+$", str(domain)):  # Scrapy would skip it, and so every link
            raise UserError(
                Message(
                    "allowed_domains takes host names, without a scheme, a port or a path: not {domain!r}",
                    domain=domain,
                )
            )
    rules = getattr(spider, "rules", None)
    if isinstance(rules, list | tuple) and any(isinstance(rule, Rule) for rule in rules):
        raise UserError(
            Message(
                "{spider} cannot use rules: set allow, deny and keep, or yield requests with a callback from parse",
                spider=spider.name,
            )
        )
