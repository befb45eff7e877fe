"""The Scrapy project. How a crawl behaves is set in `topicspider.engine.defaults`, and can be overridden here."""

BOT_NAME = "topicspider"
ADDONS = {"topicspider.addon.Addon": 100}
SPIDER_MODULES = ["topicspider.spiders"]
NEWSPIDER_MODULE = "topicspider.spiders.sites"
COMMANDS_MODULE = "topicspider.commands"
