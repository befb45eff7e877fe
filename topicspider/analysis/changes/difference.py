"""Compares two texts of one page, and leaves out what is noise."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple

from topicspider.analysis.changes.edits import Edit, differing, paired
from topicspider.analysis.changes.noise import is_stamp, names_price_or_day, substance

RESTLESS_AFTER = 3  # visits in a row that each found a block changed
_LONGEST_BLOCK = 800  # characters
_MOST_PLACES = 20
_LONGEST_NAME = 8  # characters


class Text(NamedTuple):
    title: str | None
    body: str


class Difference(NamedTuple):
    edits: list[Edit]
    streaks: dict[str, int]  # by a block's place between its neighbours, how many visits in a row found it changed


def paragraphs_of(text: str | None) -> list[str]:
    """A list's item and a table's row count as one each."""
    return [line for line in map(str.strip, (text or "").split("\n")) if line]


def difference(old: Text, new: Text, streaks: Mapping[str, int] = {}) -> Difference:
    """`streaks` are those of the page's previous comparison."""
    (old_keys, old_lines), (new_keys, new_lines) = _said(old.body), _said(new.body)
    if " ".join(old_keys) == " ".join(new_keys):
        old_keys = new_keys  # only the breaks between paragraphs have moved
    edits: list[Edit] = []
    counted: dict[str, int] = {}
    for start, end, new_start, new_end in differing(old_keys, new_keys):
        removed, added = old_lines[start:end], new_lines[new_start:new_end]
        found = paired(removed, added)
        is_swap = 0 < len(added) <= len(removed)  # a further paragraph may be news that stands beside the block
        if is_swap and _is_small(added, new.body) and not any(map(_alters_a_fact, found)):
            place = _place(new_keys[max(new_start - 1, 0) : new_start], new_keys[new_end : new_end + 1])
            counted[place] = streaks.get(place, 0) + 1
            if counted[place] >= RESTLESS_AFTER:
                continue
        edits += found
    if edits:  # a change beside a restless block hides that block's place for once
        counted = {place: count for place, count in streaks.items() if count >= RESTLESS_AFTER} | counted
    if substance(old.title or "") != substance(new.title or "") and Edit(old.title, new.title) not in edits:
        edits.insert(0, Edit(old.title, new.title))
    return Difference(edits, dict(sorted(counted.items(), key=lambda pair: -pair[1])[:_MOST_PLACES]))


def _said(text: str) -> tuple[list[str], list[str]]:
    """The paragraphs that are not all noise: what each says, and how it is written."""
    pairs: list[tuple[str, str]] = []
    for line in paragraphs_of(text):
        if pairs and is_stamp(pairs[-1][1], line):
            pairs.pop()
        elif key := substance(line):
            pairs.append((key, line))
    return [key for key, _ in pairs], [line for _, line in pairs]


def _is_small(block: list[str], text: str) -> bool:
    return sum(map(len, block)) <= min(_LONGEST_BLOCK, len(text) / 3)


def _alters_a_fact(edit: Edit) -> bool:
    """A price, a date or a name in a sentence that stays is news, however often it changes."""
    if not edit.removed or not edit.added:
        return all(len(side) < 40 and names_price_or_day(side) for side in edit if side)
    new_words = [word for text, is_marked in edit.marked()[1] if is_marked for word in text.split()]
    return names_price_or_day(edit.added) or (len(new_words) <= 4 and any(map(_may_be_name, new_words)))


def _may_be_name(word: str) -> bool:
    """In a script without capitals, any word may."""
    return word.istitle() or (word.isalpha() and word.lower() == word.upper() and len(word) <= _LONGEST_NAME)


def _place(before: list[str], after: list[str]) -> str:
    return blake2b(repr((before, after)).encode(), digest_size=6).hexdigest()
