from scrapy.commands import fetch

from topicspider.command import TrialCommand


class Command(TrialCommand, fetch.Command):
    pass
