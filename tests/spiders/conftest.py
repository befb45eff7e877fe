import textwrap

import pytest

HEAD = """\
import scrapy
from topicspider.items import PageItem
from topicspider.spiders.site import SiteSpider
from topicspider.spiders.topic import TopicSpider
"""
SETTINGS = """\
SPIDER_MODULES = ["mine.spiders"]
NEWSPIDER_MODULE = "mine.spiders"
ADDONS = {"topicspider.addon.Addon": 100}
COMMANDS_MODULE = "topicspider.commands"
"""


class Project:
    """A user's Scrapy project with the add-on."""

    env = {"SCRAPY_SETTINGS_MODULE": "mine.settings"}

    def __init__(self, site):
        self.site, self.package = site, site.folder / "mine"
        (self.package / "spiders").mkdir(parents=True)
        (self.package / "spiders" / "__init__.py").touch()
        self.settings()

    def settings(self, more=""):
        (self.package / "settings.py").write_text(SETTINGS + textwrap.dedent(more))

    def spiders(self, code):
        """`code` may use HOME and OTHER, the addresses of two hosts."""
        hosts = f"HOME, OTHER = {self.site.url('')!r}, {self.site.url('', 1)!r}\n"
        (self.package / "spiders" / "own.py").write_text(HEAD + hosts + textwrap.dedent(code), "utf-8")

    def crawl(self, settings=None, spider="own", env=None, **options):
        return self.site.crawl(settings, spider=spider, env=self.env | (env or {}), **options)


@pytest.fixture
def project(site):
    return Project(site)
