"""The base of commands that run no crawl."""

import argparse
import os
import sys

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from topicspider.errors import UserError
from topicspider.terminal import plain


class PlainCommand(ScrapyCommand):
    """A subclass declares its arguments, positional ones too, in `add_arguments`, and does its work in `work`."""

    requires_crawler_process = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        self.add_arguments(parser)
        super().add_options(parser)

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        raise NotImplementedError

    def work(self, opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args:
            raise UsageError(f"unknown arguments: {' '.join(args)}", print_help=False)
        try:
            self.work(opts)
            sys.stdout.flush()
        except UserError as error:
            print(f"error: {plain(str(error))}", file=sys.stderr)
            self.exitcode = 1
        except BrokenPipeError:  # as when the output goes to `head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            self.exitcode = 130
