"""The bases of our commands."""

import argparse
import logging
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from topicspider.errors import UserError
from topicspider.wording.terminal import plain, print_any_character, program


class BaseCommand(ScrapyCommand):
    """Its help names the program as it was called. Scrapy's always says `scrapy`."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        parser.usage = (parser.usage or "").replace("scrapy", program(), 1)
        super().add_options(parser)


class PlainCommand(BaseCommand):
    """Runs no crawl. A subclass declares all its arguments in `add_arguments`, and does its work in `work`."""

    requires_crawler_process = False
    settings: Settings
    usage = ""  # what follows the command's name
    summary = ""  # its line in the list of commands
    description = ""  # the head of its help, if the summary is not enough

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    def long_desc(self) -> str:
        return self.description or self.short_desc()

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
        print_any_character()
        try:
            self.work(opts)
            sys.stdout.flush()
        except UserError as error:
            raise SystemExit(f"error: {plain(str(error))}") from error
        except BrokenPipeError:  # as when the output goes to `head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            self.exitcode = 130


class TrialCommand(BaseCommand):
    """For Scrapy's commands that fetch one page, which exit with 0 even if our spider has said why it cannot."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        logging.getLogger("topicspider").addFilter(self._note_error)
        super().run(args, opts)  # type: ignore[safe-super]

    def _note_error(self, record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            self.exitcode = 1
        return True


class QueryCommand(PlainCommand):
    """A subclass has the positional arguments `crawl` and `words`."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parse, options = parser.parse_known_args, set(parser._option_string_actions)

        def parse_with_exclusions(args: Sequence[str], namespace: Any = None) -> Any:
            """argparse would read -sun as the option -s. With a space in front it is a plain word."""
            words = [f" {word}" if _is_word(word, place, options) else word for place, word in enumerate(args)]
            return parse(words, namespace)

        parser.parse_known_args = parse_with_exclusions  # type: ignore[method-assign, assignment]

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        opts.words += [word for word in args if not word.startswith("-")]  # those that follow an option
        super().run([word for word in args if word.startswith("-")], opts)


def _is_word(word: str, place: int, options: set[str]) -> bool:
    if not word.startswith("-") or word.partition("=")[0] in options or re.fullmatch(r"-n?\d+|--", word):
        return False
    return not word.startswith("--") or place == 1  # elsewhere, --x is more likely a misspelt option
