"""What every source of seeds answers with."""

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
