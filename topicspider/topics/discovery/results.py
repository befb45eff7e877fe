"""What every source of seeds answers with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Result:
    url: str
    title: str = ""
    snippet: str = ""


@dataclass(frozen=True)
class ResultPage:
    results: list[Result]
    has_more: bool
    note: str = ""  # why it may be emptier than it should


class SearchEngine(Protocol):
    name: str  # safe to log

    def search(self, query: str, page: int) -> ResultPage:
        """One page of results, counted from 1. Raises UserError if the engine cannot be asked."""
        ...


class SeedSource(Protocol):
    """Gives results in rounds, none twice. Its calls block."""

    @property
    def is_spent(self) -> bool: ...

    def first_round(self) -> list[Result]:
        """Raises UserError if it finds nothing."""
        ...

    def next_round(self) -> list[Result]: ...

    def learn(self, terms: Sequence[str]) -> None:
        """Takes note of the words that the crawl's good pages use most."""
        ...
