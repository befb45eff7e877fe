"""Finds any number of words and phrases in one pass over a text."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product

import ahocorasick

from topicspider.analysis.text.inflections import inflections
from topicspider.analysis.text.words import fold, has_chinese

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_WORD_CHARACTER = re.compile(f"[^\\W_{_UNSPACED}]")
_PIECES = re.compile(f"[{_UNSPACED}]+|[^\\s{_UNSPACED}]+")
_SAME_MARKS = {"-": " ", "_": " ", "\u2010": " ", "\u2013": " ", "\u2019": "'", "\u00ad": "", "\u200b": ""}
_LONGEST_VARIED_PHRASE = 4  # spellings multiply with each word


class PhraseFinder:
    """Matches whole words, whatever their case, width or inflection. A phrase never spans two lines."""

    def __init__(self, phrases: Sequence[str]) -> None:
        owners: dict[str, list[int]] = {}
        for index, phrase in enumerate(phrases):
            for spelling in spellings_of(phrase):
                owners.setdefault(spelling, []).append(index)
        self._automaton = ahocorasick.Automaton()
        for spelling, indexes in owners.items():
            starts_word, ends_word = (bool(_WORD_CHARACTER.match(spelling[end])) for end in (0, -1))
            self._automaton.add_word(spelling, (len(spelling), starts_word, ends_word, indexes))
        self._automaton.make_automaton()

    def occurrences(self, text: str) -> Iterator[tuple[int, int]]:
        """Each match as (index of the phrase, offset in the text); the text must come from `searchable`."""
        if not self._automaton:
            return
        in_word = _WORD_CHARACTER.match
        latest: dict[int, int] = {}
        for last, (length, starts_word, ends_word, indexes) in self._automaton.iter(text):
            start = last + 1 - length
            if (ends_word and in_word(text, last + 1)) or (starts_word and start and in_word(text, start - 1)):
                continue
            for index in indexes:
                if latest.get(index) != start:
                    latest[index] = start
                    yield index, start


def searchable(text: str) -> str:
    """The text folded, with hyphens and underscores as spaces."""
    text = fold(text)
    for mark, plain in _SAME_MARKS.items():
        text = text.replace(mark, plain)
    return text


def spellings_of(phrase: str) -> set[str]:
    """Every searchable text that counts as the phrase."""
    pieces = _PIECES.findall(searchable(phrase))
    if not pieces:
        return set()
    choices: list[set[str]] = []
    for position, piece in enumerate(pieces):
        is_short = len(pieces) <= _LONGEST_VARIED_PHRASE
        if position:
            is_spaced = _WORD_CHARACTER.match(piece) and _WORD_CHARACTER.match(pieces[position - 1][-1])
            choices.append({" "} if is_spaced or not is_short else {" ", ""})
        # The head of a phrase is its last word, or the one before "of", as in "birds of prey".
        is_head = position == len(pieces) - 1 or (is_short and pieces[position + 1] == "of")
        choices.append(inflections(piece) if is_head else {piece})
    spellings = {"".join(choice) for choice in product(*choices)} | {" ".join(searchable(phrase).split())}
    if "-" in phrase:
        spellings |= {spelling.replace(" ", "") for spelling in spellings}  # e-mail, email
    if has_chinese(phrase):
        spellings |= {convert(spelling) for spelling in spellings for convert in _chinese_scripts()}
    return spellings | {_without_accents(spelling) for spelling in spellings}


@cache
def _chinese_scripts() -> list[Callable[[str], str]]:
    """Between simplified and traditional characters."""
    from opencc import OpenCC  # slow to load

    return [OpenCC(conversion).convert for conversion in ("s2t", "s2tw", "t2s")]


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text)))
