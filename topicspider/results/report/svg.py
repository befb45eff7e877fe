"""SVG elements in which every given text stays text.

Colours are attributes, not styles: they need no style sheet, pass a strict content policy, and yield to any CSS rule.
"""

import unicodedata
from collections.abc import Iterable
from typing import Any

from markupsafe import Markup

from topicspider.analysis.formats.xmltext import xml_safe

ACCENT, MUTED, ALERT, MARKER = "#1f8a70", "#9aa5b1", "#d1495b", "#d9822b"
FONT_SIZE = 12
_CHARACTER_WIDTH = 0.56 * FONT_SIZE


def element(name: str, *children: Any, **attributes: Any) -> Markup:
    """In an attribute's name, `_` stands for `-`, and is dropped at the end, as in `class_`."""
    pairs = (
        Markup(' {}="{}"').format(
            key.rstrip("_").replace("_", "-"), f"{value:.2f}" if isinstance(value, float) else value
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, Markup().join(pairs), Markup().join(children))


def picture(kind: str, label: str, width: int, height: int, parts: Iterable[Markup]) -> Markup:
    frame = {"viewBox": f"0 0 {width} {height}", "width": "100%", "font_size": FONT_SIZE, "fill": "currentColor"}
    return element("svg", *parts, class_=f"figure {kind}", role="img", aria_label=label, **frame)


def text(x: float, y: float, words: str, anchor: str = "start", **attributes: Any) -> Markup:
    return element("text", xml_safe(words), x=x, y=y, text_anchor=anchor, **attributes)


def tooltip(words: str) -> Markup:
    return element("title", xml_safe(words))


def width_of(words: str) -> float:
    return sum(FONT_SIZE if unicodedata.east_asian_width(one) in "WF" else _CHARACTER_WIDTH for one in words)


def shortened(words: str, width: float) -> str:
    if width_of(words) <= width:
        return words
    words = words[: int(width / _CHARACTER_WIDTH)]
    while words and width_of(f"{words}…") > width:
        words = words[:-1]
    return f"{words.rstrip()}…"
