"""The terms under which text is indexed and searched.

Words are folded, stemmed in their page's language, and lose their accents. Scripts without spaces become overlapping
pairs of characters, so that a word is found wherever it stands, also inside a longer one that a segmenter would leave
whole. A query has no language of its own, so it is read in each language that the pages have.
The end of a sentence, a cell or a paragraph is a term too, so that no phrase runs across it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product

from topicspider.analysis.text.breaks import DOUBTFUL_STOP, LINE_BREAK, MARKED_BREAK
from topicspider.analysis.text.letters import MARKS, UNSPACED, plain
from topicspider.analysis.text.stemming import DEFAULT, possible_stems, stem, stemming_language
from topicspider.analysis.text.words import fold

BREAK = "#"
_TOKEN = re.compile(
    rf"([{UNSPACED}]+)|([A-Za-z](?:\+\+|#)(?![A-Za-z])|(?:[^\W_{UNSPACED}]+[{MARKS}]*)+)(?:['’][sS]\b)?"
    f"|{MARKED_BREAK}|{LINE_BREAK}"
)
_LINE_BREAK = re.compile(LINE_BREAK)
_DOUBTFUL_STOP = re.compile(DOUBTFUL_STOP)
_BREAKS = re.compile(rf"{BREAK}(?<!\S{BREAK})(?: {BREAK})+")  # in a row, as where a sentence ends its paragraph
_STARTS_UNSPACED = re.compile(f"[{UNSPACED}]")
_NOT_IN_A_TERM = re.compile(rf"[^\w+#{MARKS}]|_")
_LONGEST = 60
_MOST_READINGS = 8  # of one phrase in one language
_CACHED = 100_000


def is_unspaced(text: str) -> bool:
    return _STARTS_UNSPACED.match(text) is not None


def located_terms(text: str, language: str | None = None) -> Iterator[tuple[str, int, int]]:
    """Each term with its start and end in `text`. A run of pairs ends with its last character alone."""
    language, last = stemming_language(language), ""
    for token in _TOKEN.finditer(text):
        if token[1]:
            for at, last in enumerate(_pairs(token[1]), token.start()):
                yield last, at, min(at + 2, token.end())
        elif (term := _term(token[2], language)) and not term == last == BREAK:
            yield (last := term), *token.span()


def indexed(text: str, language: str | None = None) -> str:
    """The terms of `text`, which stands on a page in `language`, in order and with spaces between."""
    language = stemming_language(language)
    chunks = _chunks[language] if language in _chunks else _chunks.setdefault(language, _Chunks(language))
    text = _DOUBTFUL_STOP.sub(",", _LINE_BREAK.sub(" | ", text))  # so that each chunk can be read alone
    return _joined(map(chunks.__getitem__, text.split()))


def readings(typed: str, languages: Iterable[str | None] = ()) -> dict[tuple[str, ...], set[str]]:
    """The terms that a typed word or phrase may have on pages in these languages or in none.

    With each reading come the stemming languages in which it holds.
    """
    found: dict[tuple[str, ...], set[str]] = {}
    everywhere = dict.fromkeys([DEFAULT, *map(stemming_language, languages)])
    for language, tokens in product(everywhere, _punctuations(typed)):
        choices: list[list[str]] = []
        for run, word in tokens:
            if run:
                choices += [[pair] for pair in _pairs(run)]
            else:
                choices.append(possible_stems(_folded(word), language) if word else [BREAK])
        for reading in islice(product(*choices), _MOST_READINGS):
            if terms := tuple(f" {_joined(reading)} ".removeprefix(f" {BREAK}").removesuffix(f" {BREAK} ").split()):
                found.setdefault(terms, set()).add(language)
    return found


def language_mark(language: str | None) -> str:
    """A term that no word has. It stands in the index of each page, to say how its words were stemmed."""
    return f"#{stemming_language(language)}"


def _punctuations(typed: str) -> list[list[tuple[str, str]]]:
    """Its tokens as it was typed, as if its sentences began with capitals, and without breaks. A page may have any."""
    tokens = _TOKEN.findall(typed)
    return [tokens, _TOKEN.findall(_DOUBTFUL_STOP.sub(" | ", typed)), list(filter(any, tokens))]


def _joined(terms: Iterable[str]) -> str:
    return _BREAKS.sub(BREAK, " ".join(filter(None, terms)))


def _term(word: str, language: str) -> str:
    """A token that is no word is a break."""
    return stem(_folded(word), language) if word else BREAK


def _pairs(run: str) -> list[str]:
    run = plain(run)
    return [*map(str.__add__, run, run[1:]), run[-1]]


def _is_one_word(chunk: str) -> bool:
    return chunk.isalnum() and (chunk.isascii() or max(chunk) < "\u0e00")  # the unspaced scripts come later


def _folded(word: str) -> str:
    if word.isascii():
        return word[:_LONGEST].lower()
    return _NOT_IN_A_TERM.sub("", fold(word[:_LONGEST])).replace("i\u0307", "i")  # of a Turkish İ


class _Chunks(dict[str, str]):
    """The terms of what stands between two spaces. Most of a page's words were seen on earlier pages."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, chunk: str) -> str:
        bare = chunk.strip(',;:()"')
        joined = _term(bare, self._language) if _is_one_word(bare) else self._split(chunk)
        if len(chunk) <= 24:
            if len(self) * len(_chunks) >= _CACHED:
                self.clear()
            self[chunk] = joined
        return joined

    def _split(self, chunk: str) -> str:
        terms: list[str] = []
        for run, word in _TOKEN.findall(chunk):
            terms += _pairs(run) if run else [_term(word, self._language)]
        return " ".join(filter(None, terms))


_chunks: dict[str, _Chunks] = {}
