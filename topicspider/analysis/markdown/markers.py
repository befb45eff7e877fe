"""The bullet, number, letter or Roman numeral before a list item."""

import re

from topicspider.analysis.html.blocks import Box
from topicspider.analysis.markdown.tables import number_in

_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?(decimal|(?:lower|upper)-(?:alpha|latin|roman))")
_TYPES = {
    "decimal": "1", "lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A",
    "lower-roman": "i", "upper-roman": "I",
}  # fmt: skip
_NUMERALS = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5,
    "iv": 4, "i": 1,
}  # fmt: skip
_HIGHEST_ROMAN = 3999


class Markers:
    def __init__(self) -> None:
        self._numbers: dict[Box, dict[int, int]] = {}

    def of(self, item: Box) -> str:
        parent = item.parent
        if parent is None:
            return "- "
        kind = _type_of(item) or (parent.tag == "ol" and (_type_of(parent) or "1"))
        if not kind or kind == "disc":
            return "- "
        if parent not in self._numbers:
            self._numbers[parent] = _item_numbers(parent)
        return f"{spelled(self._numbers[parent].get(item.node.mem_id, 1), kind)}. "


def _type_of(box: Box) -> str | None:
    if not box.attributes:
        return None
    if styled := _LIST_STYLE.search((box.attributes.get("style") or "").lower()):
        return _TYPES[styled[1]]
    kind = box.attributes.get("type")
    return kind if kind in ("1", "a", "A", "i", "I", "disc") else None


def spelled(number: int, kind: str) -> str:
    """The number as a list with that `type` shows it."""
    label, rest = "", number
    if kind in ("a", "A"):
        while rest:
            rest, letter = divmod(rest - 1, 26)
            label = chr(ord("a") + letter) + label
    elif kind in ("i", "I") and number <= _HIGHEST_ROMAN:
        for numeral, value in _NUMERALS.items():
            times, rest = divmod(rest, value)
            label += numeral * times
    return (label.upper() if kind.isupper() else label) or str(number)


def _item_numbers(ordered: Box) -> dict[int, int]:
    items = [node for node in ordered.node.iter() if node.tag == "li"]
    step = -1 if "reversed" in ordered.attributes else 1
    start = ordered.attributes.get("start")
    number = len(items) if step < 0 and not start else number_in(start)
    numbers = {}
    for item in items:
        number = number_in(value) if (value := item.attrs.get("value")) else number
        numbers[item.mem_id] = max(number, 0)
        number += step
    return numbers
