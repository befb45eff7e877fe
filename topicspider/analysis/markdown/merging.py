"""Carries a person's corrections over to a page whose Markdown has changed since, by a crop or at its site."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from topicspider.analysis.markdown.reading import PARSER, as_text

_OPENERS = ("paragraph_open", "heading_open", "fence", "code_block", "tr_open", "hr")
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")
_REACH = 30  # how many paragraphs ahead a reworded one is looked for


class _Paragraph(NamedTuple):
    """Or a heading, a list item, a table row or a piece of code."""

    text: str
    kind: str
    gap_before: str
    gap_after: str


class _Side:
    """How a later text stands to the basis."""

    def __init__(self, base: list[_Paragraph], markdown: str, is_written: bool = False) -> None:
        paragraphs = _paragraphs(markdown)
        paragraphs, known_as = _traced(base, paragraphs) if is_written else (paragraphs, _texts(paragraphs))
        places = counterparts(_texts(base), known_as)
        self.in_place = set(places)
        self.of = {here: paragraphs[there] for here, there in places.items()}  # by their place in the basis
        # The others, by the place after which they come, each with the place that it was moved from, if any.
        self.after: dict[int, list[tuple[_Paragraph, int | None]]] = defaultdict(list)
        missing = {one.text: here for here, one in enumerate(base) if here not in places}
        in_base, last = {there: here for here, there in places.items()}, -1
        for there, paragraph in enumerate(paragraphs):
            last = in_base.get(there, last)
            if there not in in_base:
                origin = missing.pop(known_as[there], None)
                self.after[last].append((paragraph, origin))
                if origin is not None:
                    self.of[origin] = paragraph


def merge(basis: str, written: str, now: str, left_out: Sequence[str] = ()) -> str:
    """What `written` would be, had the person started from `now` and not from `basis`.

    Where both have changed a paragraph, the person's stays. It goes only if it was cropped, which shows in that `now`
    lacks it and it is among `left_out`, the texts of the page's blocks that `now` is not made of.
    """
    if now == basis:
        return written
    base = _paragraphs(basis)
    mine, theirs = _Side(base, written, is_written=True), _Side(base, now)

    def settled(place: int) -> list[_Paragraph]:
        own, other = mine.of[place], theirs.of.get(place)
        if own.text == base[place].text:
            return [other] if other else []
        if other:
            return [own if place in theirs.in_place else other._replace(text=own.text)]
        return [] if _is_among(base[place], left_out) else [own]

    typed = {one.text for added in mine.after.values() for one, _ in added}
    merged: list[_Paragraph] = []
    for place in range(-1, len(base)):
        if place in mine.in_place and (place in theirs.in_place or place not in theirs.of):
            merged += settled(place)
        for paragraph, origin in mine.after[place]:
            merged += [paragraph] if origin is None else settled(origin)
        for paragraph, origin in theirs.after[place]:
            if origin in mine.in_place:
                merged += settled(origin)
            elif origin is None and mine.of and paragraph.text not in typed:  # a text written anew takes nothing
                merged.append(paragraph)
    return _joined(merged) or written


def outlasts_crop(basis: str, written: str, now: str, left_out: Sequence[str]) -> bool:
    """Whether `merge` keeps words of the person's own that stand in the place of a cropped paragraph, or repeat it."""
    base = _paragraphs(basis)
    mine, theirs = _Side(base, written, is_written=True), _Side(base, now)
    own = {place: [one.text for one, origin in added if origin is None] for place, added in mine.after.items()}
    own_pairs, last = [_word_pairs(text) for texts in own.values() for text in texts], -1
    for place, paragraph in enumerate(base):
        last = place if place in mine.in_place else last
        if place not in theirs.of and _is_among(paragraph, left_out):
            pairs = _word_pairs(paragraph.text)
            is_repeated = any(_is_mostly(pairs, one) or _is_mostly(one, pairs) for one in own_pairs)
            if is_repeated or (place not in mine.of and own.get(last)):
                return True
    return False


def cropped_corrections(basis: str, written: str, shown: str) -> list[tuple[str, str]]:
    """The corrected paragraphs that the merged text `shown` lacks, each as it was and as it was written."""
    base = _paragraphs(basis)
    pairs = ((base[place].text, own.text) for place, own in sorted(_Side(base, written, is_written=True).of.items()))
    return [(was, own) for was, own in pairs if own != was and f"\n{own}\n" not in f"\n{shown}\n"]


def with_corrections(basis: str, written: str, corrections: Sequence[tuple[str, str]]) -> tuple[str, str]:
    """Both with these paragraphs at their end, from where `merge` moves them to their place once they are back."""
    base, mine = _paragraphs(basis), _paragraphs(written)
    longer = "\n\n".join([written, *(own for _, own in corrections)])
    is_apart = _texts(_paragraphs(longer))[: len(mine)] == _texts(mine)  # not so after code that was left open
    if not corrections or not is_apart or not _Side(base, written, is_written=True).of:
        return basis, written
    return "\n\n".join([basis, *(was for was, _ in corrections)]), longer


def counterparts(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each of `old` stands in `new`, the same or reworded."""
    found: dict[int, int] = {}
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            found.update(zip(range(start, end), range(new_start, new_end), strict=True))
            continue
        for place in range(start, end):
            ahead = range(new_start, min(new_end, new_start + _REACH))
            likeness, nearest = max(((_likeness(old[place], new[at]), -at) for at in ahead), default=(0, 0))
            rivals = old[place + 1 : min(end, place + _REACH)]
            if likeness >= 0.5 and all(_likeness(rival, new[-nearest]) <= likeness for rival in rivals):
                found[place], new_start = -nearest, 1 - nearest
    return found


def _traced(base: list[_Paragraph], written: list[_Paragraph]) -> tuple[list[_Paragraph], list[str]]:
    """Makes the pieces of a split paragraph one again, and gives each paragraph the text that it came from.

    One that was made of several gets no text, since none of them alone may take it along.
    """
    unchanged = set(_texts(base)) & set(_texts(written))
    changed = {one.text: _word_pairs(one.text) for one in base if one.text not in unchanged}
    having = defaultdict(list)
    for text, pairs in changed.items():
        for pair in pairs:
            having[pair].append(text)

    def source_of(text: str) -> str | None:
        pairs = _word_pairs(text)
        shared = Counter(other for pair in pairs for other in having.get(pair, ())).most_common(_REACH)
        if text in unchanged or not shared or [count for _, count in shared].count(shared[0][1]) > 1:
            return None
        rest = pairs - changed[best := shared[0][0]]
        if any(len(changed[other]) > 2 and _is_mostly(changed[other], rest) for other, _ in shared[1:]):
            return ""
        return best if _is_mostly(pairs, changed[best]) else None

    whole: list[_Paragraph] = []
    sources: list[str | None] = []
    for one in written:
        source = source_of(one.text)
        if source and sources[-1:] == [source]:
            longer = whole[-1].text + whole[-1].gap_after + one.text
            if _likeness(source, longer) > _likeness(source, whole[-1].text):
                whole[-1] = whole[-1]._replace(text=longer, gap_after=one.gap_after)
                continue
        whole.append(one)
        sources.append(source)
    claims = Counter(sources)
    return whole, [
        one.text if source is None or (source and claims[source] > 1) else source
        for one, source in zip(whole, sources, strict=True)
    ]


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_WORD.findall(text.lower())))


def _is_mostly(some: set[tuple[str, str]], among: set[tuple[str, str]]) -> bool:
    return 2 * len(some & among) >= len(some) > 0


def _likeness(one: str, other: str) -> float:
    """By their words; a heading of a word or two by its letters."""
    words, others = _WORD.findall(one), _WORD.findall(other)
    if max(len(words), len(others)) < 4:
        return SequenceMatcher(None, one[:200], other[:200]).ratio()
    return SequenceMatcher(None, words, others).quick_ratio()


def _is_among(paragraph: _Paragraph, blocks: Sequence[str]) -> bool:
    """As a whole, or a table's row cell by cell."""
    text = as_text(paragraph.text)
    cells = [cell for cell in text.split("|") if _WORD.search(cell)] or [text]
    return any(
        all(any(_likeness(piece.strip(), block) >= 0.8 for block in blocks) for piece in pieces)
        for pieces in ([text], cells)
    )


def _texts(paragraphs: list[_Paragraph]) -> list[str]:
    return [one.text for one in paragraphs]


def _paragraphs(markdown: str) -> list[_Paragraph]:
    starts = {
        token.map[0]: "row" if token.type == "tr_open" else "nested" if token.level else ""
        for token in PARSER.parse(markdown)
        if token.type in _OPENERS and token.map
    }
    starts.setdefault(0, "")
    lines, found, gap_before = markdown.split("\n"), [], "\n\n"
    for start, end in pairwise([*sorted(starts), len(lines)]):
        last = end
        while last > start and not lines[last - 1].strip("> "):
            last -= 1
        gap = "\n".join(["", *lines[last:end], ""]) if end < len(lines) else "\n\n"
        if last > start:
            found.append(_Paragraph("\n".join(lines[start:last]), starts[start], gap_before, gap))
            gap_before = gap
    return found


def _joined(paragraphs: list[_Paragraph]) -> str:
    pieces = [one.text for one in paragraphs[:1]]
    for one, following in pairwise(paragraphs):
        is_close = one.kind and one.kind == following.kind
        pieces += [min(one.gap_after, following.gap_before, key=len) if is_close else "\n\n", following.text]
    return "".join(pieces)
