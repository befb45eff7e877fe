"""The base of commands that take a query, in which a word may start with a minus."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from topicspider.command import PlainCommand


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
