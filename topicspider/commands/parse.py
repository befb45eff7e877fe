from scrapy.commands import parse

from topicspider.command import TrialCommand


class Command(TrialCommand, parse.Command):
    pass
