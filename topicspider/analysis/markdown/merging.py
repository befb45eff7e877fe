"""Carries a person's corrections over to a page whose Markdown has changed since, by a crop or at its site."""

import re
from collections import defaultdict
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


def merge(basis: str, written: str, now: str, on_page: Sequence[str] = ()) -> str:
    """What `written` would be, had the person started from `now` and not from `basis`.

    Where both have changed a paragraph, the person's stays. It goes only if it was cropped, which shows in that `now`
    lacks it although it is among `on_page`, the texts of all the page's blocks.
    """
    if now == basis:
        return written
    base, mine, theirs = _paragraphs(basis), _paragraphs(written), _paragraphs(now)
    in_mine, in_theirs = (counterparts(_texts(base), _texts(side)) for side in (mine, theirs))
    my_additions, their_additions = _additions(mine, in_mine), _additions(theirs, in_theirs)
    typed = {one.text for added in my_additions.values() for one in added}
    merged: list[_Paragraph] = []
    for place in range(-1, len(base)):
        if place in in_mine:
            own = mine[in_mine[place]]
            if own.text == base[place].text:
                merged += [theirs[in_theirs[place]]] if place in in_theirs else []
            elif place in in_theirs or not _is_among(as_text(base[place].text), on_page):
                merged.append(own)
        merged += my_additions[place]
        if in_mine:  # a text that was written anew takes nothing more from the page
            merged += [one for one in their_additions[place] if one.text not in typed]
    return _joined(merged) or written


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
            if likeness >= 0.5:
                found[place], new_start = -nearest, 1 - nearest
    return found


def _likeness(one: str, other: str) -> float:
    """By their words; a heading of a word or two by its letters."""
    words, others = _WORD.findall(one), _WORD.findall(other)
    if max(len(words), len(others)) < 4:
        return SequenceMatcher(None, one[:200], other[:200]).ratio()
    return SequenceMatcher(None, words, others).quick_ratio()


def _is_among(text: str, blocks: Sequence[str]) -> bool:
    return any(_likeness(cell, block) >= 0.8 for cell in (text, *text.split(" | ")) for block in blocks)


def _texts(paragraphs: list[_Paragraph]) -> list[str]:
    return [one.text for one in paragraphs]


def _additions(side: list[_Paragraph], places: dict[int, int]) -> dict[int, list[_Paragraph]]:
    """The paragraphs that only `side` has, by the place in the basis after which they come."""
    in_base, after = {there: here for here, there in places.items()}, -1
    added = defaultdict(list)
    for place, paragraph in enumerate(side):
        after = in_base.get(place, after)
        if place not in in_base:
            added[after].append(paragraph)
    return added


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
