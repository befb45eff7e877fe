from scrapy.commands import shell

from topicspider.command import TrialCommand


class Command(TrialCommand, shell.Command):
    pass
