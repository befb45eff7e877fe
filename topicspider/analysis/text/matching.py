"""Finds any number of words and phrases in one pass over a text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

import ahocorasick

from topicspider.analysis.text.inflections import inflections
from topicspider.analysis.text.letters import MARKS, UNSPACED, unaccented
from topicspider.analysis.text.particles import without_particles
from topicspider.analysis.text.stemming import DEFAULT, STEMMED_SCRIPT, has_own_stems, stemming_language
from topicspider.analysis.text.terms import indexed, readings
from topicspider.analysis.text.words import fold, has_chinese

_WORD_CHARACTER = re.compile(f"[^\\W_{UNSPACED}]|[{MARKS}]")
_PIECES = re.compile(f"[{UNSPACED}]+|[^\\s{UNSPACED}]+")
_WORDS_ALONE = re.compile(f"(?:[^\\W{UNSPACED}]|[{MARKS}'’ -]){{3,}}")  # the stem of .NET would match "net"
_STEMMED_ON_ANY_PAGE = re.compile("[\u0400-\u0481][\u0400-\u0481 ]{2,}")  # Cyrillic
_NOT_ASCII = re.compile("[^\x00-\x7f]+(?:[ ,.]+[^\x00-\x7f]+)*")
_SAME_MARKS = {"\u2010": " ", "\u2013": " ", "\u2019": "'", "\u00ad": "", "\u200b": ""}
_LONGEST_VARIED_PHRASE = 4  # spellings multiply with each word

Offsets = dict[int, list[int]]  # where each phrase stands, by its index


class PhraseFinder:
    """Matches whole words, whatever their case, width, accents or inflection. A phrase never spans two lines.

    English phrases are spelled out in all their forms, so that English pages need no stemming. Other languages have
    too many forms for that: their pages are searched a second time, as stems.
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        self._phrases = list(phrases)
        self._spellings = _Automaton(map(spellings_of, phrases))
        self._stems: dict[str, _Automaton] = {}
        self._stems_suffice = all(map(_STEMMED_ON_ANY_PAGE.fullmatch, phrases))

    def occurrences(self, text: str) -> Iterator[tuple[int, int]]:
        """Each match of a spelling as (index of the phrase, offset); the text must come from `searchable`."""
        return self._spellings.matches(text)

    def offsets(self, text: str, language: str | None = None) -> Offsets:
        """Roughly where the phrases stand in a text from a page in this language, in any form."""
        found = {} if self._stems_suffice else _by_phrase(self.occurrences(searchable(text)))
        language = stemming_language(language)
        if language not in self._stems:
            self._stems[language] = _Automaton(_stems_of(phrase, language) for phrase in self._phrases)
        stems = self._stems[language]
        if stems and (language != DEFAULT or (not text.isascii() and STEMMED_SCRIPT.search(text))):
            terms = indexed(text.replace("\n", " | "), language)
            for index, offsets in _by_phrase(stems.matches(terms)).items():
                if len(offsets) > len(found.get(index, ())):
                    found[index] = [offset * len(text) // len(terms) for offset in offsets]
        return found


class _Automaton:
    def __init__(self, spellings: Iterable[Iterable[str]]) -> None:
        owners: dict[str, list[int]] = {}
        for index, of_phrase in enumerate(spellings):
            for spelling in of_phrase:
                owners.setdefault(spelling, []).append(index)
        self._automaton = ahocorasick.Automaton()
        for spelling, indexes in owners.items():
            starts_word, ends_word = (bool(_WORD_CHARACTER.match(spelling[end])) for end in (0, -1))
            self._automaton.add_word(spelling, (len(spelling), starts_word, ends_word, indexes))
        self._automaton.make_automaton()

    def __bool__(self) -> bool:
        return bool(self._automaton)

    def matches(self, text: str) -> Iterator[tuple[int, int]]:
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
    """The text folded and without accents, with hyphens and underscores as spaces."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: (_searchable_letter if len(run[0]) == 1 else _searchable_run)(run[0]), text)
    return text.lower().replace("-", " ").replace("_", " ")


def normalised(phrase: str) -> str:
    """The phrase without its differences of case, width, hyphens and spacing. Its accents stay."""
    return " ".join(_with_plain_marks(fold(phrase)).replace("-", " ").replace("_", " ").split())


def alternatives(phrase: str) -> list[str]:
    """The synonyms in "lighthouse OR beacon", which count as one phrase."""
    return phrase.split(" OR ")


def spellings_of(phrase: str) -> set[str]:
    """Every searchable text that counts as the phrase."""
    return {spelling for one in alternatives(phrase) for spelling in _spellings(one) if spelling}


def _spellings(phrase: str) -> set[str]:
    pieces = _PIECES.findall(searchable(phrase))
    choices: list[set[str]] = []
    for position, piece in enumerate(pieces):
        is_short = len(pieces) <= _LONGEST_VARIED_PHRASE
        if position:
            is_spaced = _WORD_CHARACTER.match(piece) and _WORD_CHARACTER.match(pieces[position - 1][-1])
            choices.append({" "} if is_spaced or not is_short else {" ", ""})
        # The head of a phrase is its last word, or the one before "of", as in "birds of prey".
        is_head = position == len(pieces) - 1 or (is_short and pieces[position + 1] == "of")
        choices.append(inflections(piece) | {without_particles(piece, shortest=2)} if is_head else {piece})
    spellings = {"".join(choice) for choice in product(*choices)} | {" ".join(searchable(phrase).split())}
    if "-" in phrase:
        spellings |= {spelling.replace(" ", "") for spelling in spellings}  # e-mail, email
    if has_chinese(phrase):
        spellings |= {convert(spelling) for spelling in spellings for convert in _chinese_scripts()}
    return spellings


def _stems_of(phrase: str, language: str) -> set[str]:
    return {
        " ".join(terms)
        for one in alternatives(phrase)
        if has_own_stems(fold(one), language) and _WORDS_ALONE.fullmatch(one)
        for terms, languages in readings(one, [language]).items()
        if language in languages
    }


def _by_phrase(matches: Iterable[tuple[int, int]]) -> Offsets:
    found: Offsets = {}
    for index, offset in matches:
        found.setdefault(index, []).append(offset)
    return found


def _searchable_run(run: str) -> str:
    return unaccented(_with_plain_marks(fold(run)))


_searchable_letter = lru_cache(maxsize=5000)(_searchable_run)


def _with_plain_marks(text: str) -> str:
    for mark, plain in _SAME_MARKS.items():
        text = text.replace(mark, plain)
    return text


@cache
def _chinese_scripts() -> list[Callable[[str], str]]:
    """Between simplified and traditional characters, those of Taiwan and Hong Kong too."""
    from opencc import OpenCC  # slow to load

    return [OpenCC(conversion).convert for conversion in ("s2t", "s2tw", "s2hk", "tw2s")]
