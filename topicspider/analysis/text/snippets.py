"""The passage of a page that best shows why it was found."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from topicspider.analysis.text.query import Phrase
from topicspider.analysis.text.terms import indexed, is_unspaced, located_terms
from topicspider.analysis.text.words import has_chinese

_WIDTH = 220
_LEAD = 0.2  # the share of a snippet that comes before its first match
_STRETCH = 600  # characters that are looked at together
_MOST_STRETCHES = 2000


@dataclass
class Marked:
    """Plain text, with the (start, end) ranges to highlight: in order, and never overlapping."""

    text: str
    marks: list[tuple[int, int]] = field(default_factory=list)

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole text, as (piece, is highlighted)."""
        at = 0
        for start, end in self.marks:
            yield self.text[at:start], False
            yield self.text[start:end], True
            at = end
        yield self.text[at:], False


def highlight(text: str, phrases: Sequence[Phrase], language: str | None = None) -> Marked:
    marks: list[tuple[int, int]] = []
    for start, end, _ in _matches(text, phrases, language):
        if marks and start <= marks[-1][1]:
            marks[-1] = (marks[-1][0], max(end, marks[-1][1]))
        else:
            marks.append((start, end))
    return Marked(text, marks)


def snippet(text: str, phrases: Sequence[Phrase], language: str | None = None) -> Marked:
    text = " ".join(text[: _STRETCH * _MOST_STRETCHES].split())
    begin = _best_stretch(text, phrases, language)
    stretch = text[begin : begin + _STRETCH + _WIDTH]
    width = _WIDTH // 2 if has_chinese(stretch) else _WIDTH
    matches = _matches(stretch, phrases, language)

    def variety(match: tuple[int, int, int]) -> int:
        return len({number for start, end, number in matches if match[0] <= start and end <= match[0] + width * 0.8})

    first = begin + max(matches, key=variety)[0] if matches else 0
    start = max(0, first - int(width * _LEAD))
    if start and (space := text.find(" ", start - 1, first)) >= 0:
        start = space + 1
    end = start + width
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) > first:
        end = space
    return highlight("…" * (start > 0) + text[start:end] + "…" * (end < len(text)), phrases, language)


def _best_stretch(text: str, phrases: Sequence[Phrase], language: str | None) -> int:
    """Where the earliest stretch with the most phrases begins."""
    needles = [phrase.needle for phrase in phrases if phrase.holds_in(language)]
    best, most = 0, 0
    for begin in range(0, len(text), _STRETCH):
        if most == len(needles):
            break
        begin = max(begin, text.find(" ", begin, begin + 30)) if begin else 0
        terms = f" {indexed(text[begin : begin + _STRETCH + _WIDTH // 2], language)} "
        if (count := sum(needle in terms for needle in needles)) > most:
            best, most = begin, count
    return best


def _matches(text: str, phrases: Sequence[Phrase], language: str | None) -> list[tuple[int, int, int]]:
    """The start, the end and the phrase's number of each match, in order."""
    located = list(located_terms(text, language))
    terms = f" {' '.join(term for term, _, _ in located)} "
    offsets = list(accumulate((len(term) + 1 for term, _, _ in located), initial=0))
    found = []
    for number, phrase in enumerate(phrases):
        at = -1
        while phrase.holds_in(language) and (at := terms.find(phrase.needle, at + 1)) >= 0:
            first = bisect_left(offsets, at)
            last, last_start, end = located[first + len(phrase.terms) - 1]
            is_one_character = phrase.is_prefix and is_unspaced(last)
            found.append((located[first][1], last_start + 1 if is_one_character else end, number))
    return sorted(found)
