"""Finds out what some code will ask by running it without the server, so that its queries can travel together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from topicspider.store.db.database import Row, Values
from topicspider.store.db.postgresql_guards import Read

Question = tuple[str, str]  # a query and its values

_MOST_STATEMENTS = 20_000  # of one step. One that waits to see its own writes would never end.


class CannotRehearse(Exception):
    """The step needs the server from here on."""


class Rehearsal:
    """One try of the steps. A query without an answer gets no rows, and is noted in `asked`."""

    def __init__(self, answers: dict[Question, Read]) -> None:
        self._answers, self._statements = answers, 0
        self.asked: dict[Question, tuple[str, Values]] = {}

    def run(self, steps: Sequence[Callable[[], object]]) -> None:
        for step in steps:
            self._statements = 0
            with suppress(Exception):  # mostly for want of an answer; a true error recurs in earnest
                step()

    def rows(self, sql: str, values: Values) -> list[Row]:
        self.count()
        if read := self._answers.get(question := question_of(sql, values)):
            return read.rows
        self.asked[question] = sql, values
        return []

    def count(self) -> None:
        self._statements += 1
        if self._statements > _MOST_STATEMENTS:
            self.stop()

    def stop(self) -> NoReturn:
        raise CannotRehearse


def question_of(sql: str, values: Values) -> Question:
    return sql, repr(values)
