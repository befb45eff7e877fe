"""One paragraph's change, and the words that make it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"\s*(?:\d+(?:[.,:]\d+)+|[^\W{_UNSPACED}]+|\S)")
_MOST_COMPARED = 4_000_000  # pairs of equal items; with more, a stretch counts as replaced whole
_LONG = 400  # items; difflib's time grows with the square of a sequence that has changes all over
_ALIKE = 0.5

Pieces = list[tuple[str, bool]]  # stretches of a text, and whether each differs from the other side
Stretch = tuple[int, int, int, int]  # where it starts and ends in the old sequence, and in the new


class Edit(NamedTuple):
    """A paragraph that was removed, added, or with both sides, reworded."""

    removed: str | None
    added: str | None

    def marked(self) -> tuple[Pieces, Pieces]:
        """Both sides. Nothing is marked in a paragraph that has no counterpart."""
        if not self.removed or not self.added:
            return [(self.removed, False)] if self.removed else [], [(self.added, False)] if self.added else []
        old, new = _TOKEN.findall(self.removed), _TOKEN.findall(self.added)
        found = differing([token.strip() for token in old], [token.strip() for token in new])
        return _pieces(old, [one[:2] for one in found]), _pieces(new, [one[2:] for one in found])


def differing(old: Sequence[str], new: Sequence[str]) -> list[Stretch]:
    start, shorter = 0, min(len(old), len(new))
    while start < shorter and old[start] == new[start]:
        start += 1
    tail = 0
    while tail < shorter - start and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    a, b = old[start : len(old) - tail], new[start : len(new) - tail]
    places = Counter(b)
    if len(a) + len(b) > _LONG and (anchor := _middle_anchor(a, places)):
        i, k = a.index(anchor), b.index(anchor)
        before, after = differing(a[:i], b[:k]), differing(a[i + 1 :], b[k + 1 :])
        return _moved(before, start, start) + _moved(after, start + i + 1, start + k + 1)
    pairs = sum(places[item] for item in a)
    if pairs > _MOST_COMPARED:
        return [(start, start + len(a), start, start + len(b))]
    steps = SequenceMatcher(None, a, b, autojunk=pairs > _MOST_COMPARED / 50).get_opcodes()
    return _moved([(i, j, k, m) for step, i, j, k, m in steps if step != "equal"], start, start)


def paired(removed: Sequence[str], added: Sequence[str], reach: int = 8) -> list[Edit]:
    """Puts each removed paragraph beside the one of the next few added ones that rewords it, if any does."""
    words = [_words(one) for one in added]
    edits: list[Edit] = []
    done = 0
    for old in removed:
        own = _words(old)
        near = range(done, min(done + reach, len(added)))
        likeness = {n: 2 * len(own & words[n]) / (len(own) + len(words[n])) for n in near}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < _ALIKE:
            edits.append(Edit(old, None))
        else:
            edits += [*(Edit(None, one) for one in added[done:best]), Edit(old, added[best])]
            done = best + 1
    return edits + [Edit(None, one) for one in added[done:]]


def combined(earlier: Iterable[Edit], later: Iterable[Edit]) -> list[Edit]:
    """What two changes in a row come to."""
    edits = list(earlier)
    places = {edit.added: place for place, edit in enumerate(edits) if edit.added}
    for edit in later:
        if edit.removed and (place := places.pop(edit.removed, None)) is not None:
            edits[place] = Edit(edits[place].removed, edit.added)
        else:
            edits.append(edit)
    return [edit for edit in edits if edit.removed != edit.added]


def _middle_anchor(old: Sequence[str], in_new: Counter[str]) -> str | None:
    """Of the items that stand once on each side."""
    anchors = [item for item, count in Counter(old).items() if count == in_new[item] == 1]
    return anchors[len(anchors) // 2] if len(anchors) > 2 else None  # a lone one may have moved


def _moved(stretches: list[Stretch], in_old: int, in_new: int) -> list[Stretch]:
    return [(i + in_old, j + in_old, k + in_new, m + in_new) for i, j, k, m in stretches]


def _words(paragraph: str) -> set[str]:
    return {token.strip().lower() for token in _TOKEN.findall(paragraph)}


def _pieces(tokens: list[str], spans: list[tuple[int, int]]) -> Pieces:
    marked = {place for start, end in spans for place in range(start, end)}
    pieces: Pieces = []
    for is_marked, group in groupby(enumerate(tokens), lambda pair: pair[0] in marked):
        text = "".join(token for _, token in group)
        if is_marked and pieces and text[0].isspace():  # the space before a word is no part of its change
            pieces[-1], text = (pieces[-1][0] + " ", False), text.lstrip()
        pieces.append((text, is_marked))
    return pieces
