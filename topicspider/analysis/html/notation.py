"""Elements that do not mean their bare text: exponents, formulas, what is struck out, and decoration."""

import re
from enum import Enum
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from topicspider.analysis.html.blocks import BLOCK_TAGS, CODE_MARKS, WITHOUT_TEXT, Attributes
from topicspider.analysis.html.formulas import latex_in, without_delimiters, without_style

_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_CODE_TAGS = CODE_MARKS | {"var", "samp"}
_ICON_TAGS = frozenset({"mat-icon", "md-icon"})
_ICONS = frozenset({
    "google-symbols", "material-icons", "material-icons-outlined", "material-icons-round", "material-icons-sharp",
    "material-icons-two-tone", "material-symbols", "material-symbols-outlined", "material-symbols-rounded",
    "material-symbols-sharp",
})  # fmt: skip
_STRUCK = frozenset({"line-through", "strike", "strikethrough", "strike-through", "text-decoration-line-through"})
_SPOKEN_ONLY = frozenset({
    "a-offscreen", "screen-reader-only", "screen-reader-text", "sr-only", "visually-hidden", "visuallyhidden",
})  # fmt: skip
_FORMULAS = frozenset({"katex", "math", "mwe-math-element", "arithmatex"})
_MATHJAX_COPIES = frozenset({
    "MathJax", "MathJax_CHTML", "MathJax_Display", "MathJax_Preview", "MathJax_SVG", "MathJax_SVG_Display",
    "MJXc-display",
})  # fmt: skip
_FOOTNOTES = frozenset({"footnote-ref", "footnote-reference", "footnote-anchor", "footnoteRef", "fnref"})
_RAISED, _LOWERED = frozenset({"sup", "superscript"}), frozenset({"subscript"})
_CODE = frozenset({"CodeMirror-code", "cm-content", "dp-highlighter"})
_GUTTERS = frozenset({
    "CodeMirror-gutter-wrapper", "cm-gutters", "line-number", "line-numbers", "line-numbers-wrapper", "lineno",
    "linenos",
})  # fmt: skip
_BOXES = frozenset({"block", "d-block", "flex", "d-flex", "frac", "fraction", "sfrac"})

TAGS = _STRUCK_TAGS | _ICON_TAGS | {"sup", "sub", "math", "mjx-container"}
BLOCK_CLASSES = _ICONS | _STRUCK | _FORMULAS | _MATHJAX_COPIES | _CODE | _GUTTERS | {"fragment"}
CLASSES = BLOCK_CLASSES | _SPOKEN_ONLY | _FOOTNOTES | _RAISED | _LOWERED | _BOXES
LINE_NUMBERS = re.compile(r"[\s\d.:|]*")
CONTROLS = frozenset({"input", "select", "svg", "textarea"})  # they have no text, but take up room

_FOLDED_TEXT = re.compile(
    r"(?<!\S)(?:(?:faq[-_]*)?answer|spoiler|more|(?:(?:read[-_]?)?more|full|spoiler)[-_]*(?:text|content))[-_\d]*(?!\S)",
    re.IGNORECASE,
)
_MOST_NODES = 60
_LONGEST_SCRIPT = 30  # characters; more is small print
_LONGEST_DECORATION = 80
_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*(?:(?P<hidden>none)|(?P<apart>block|flex|grid|table|list-item))"
    r"|visibility\s*:\s*(?P<unseen>hidden)|text-decoration[^;]*(?P<struck>line-through)"
    r"|vertical-align\s*:\s*(?:(?P<sup>super)|(?P<sub>sub))|white-space\s*:\s*(?P<code>pre)(?![\w-]))",
    re.IGNORECASE,
)
# Word processors and highlighters cut a text anywhere.
_EDITORS_RUN = re.compile(r"TextRun|^(?:[cs]\d+|[a-z]{1,2}|pre)$|token|hljs|wixui-rich-text")
_ITEM = re.compile(r"(?:\b|_)item\b|[a-z]Item\b")  # of a row, such as a film's year and its length
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|[oaºª]", re.IGNORECASE)
_ONE_TERM = re.compile(r"[-−+]?[\w.]+[-−+]?|\(.*\)")
_FRACTION = re.compile(r"([1-9]\d{0,2})⁄(\d{1,4})")
_LOW_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_FORMULA_IMAGES = frozenset({
    "latex", "math", "tex", "ql-img-inline-formula", "ql-img-displayed-equation", "mwe-math-fallback-image-inline",
    "mwe-math-fallback-image-display",
})  # fmt: skip
_UNITS = frozenset("$€£¥₹₽₩¢%‰°±")
_LATEX_COMMENT = re.compile(r"(?<!\\)%.*\n")


class Setting(Enum):
    APART = 1  # its words are not part of their neighbours
    CODE = 2


class StandIn(NamedTuple):
    """The text that takes an element's place."""

    text: str = ""
    is_apart: bool = False  # from the word before it
    parts_what_follows: bool = True
    is_formula: bool = False


_NOTHING, _GAP = StandIn(), StandIn(is_apart=True)


def setting_of(node: LexborNode, tag: str, attributes: Attributes, before: str) -> Setting | StandIn | None:
    """How to read the element, which follows the character `before`. None if there is nothing special about it."""
    if tag == "body":
        return None
    classes = CLASSES.intersection((attributes.get("class") or "").split())
    style = style_says(attributes.get("style") or "", tag in BLOCK_TAGS)
    is_formula = tag in ("math", "mjx-container") or classes & _FORMULAS or classes & _MATHJAX_COPIES
    if is_formula and (formula := _as_formula(node, tag, classes)) is not None:
        return formula
    if tag in _STRUCK_TAGS or "struck" in style or classes & _STRUCK:
        return _GAP if re.search(r"\s", node.text()) else _NOTHING
    if (tag in _ICON_TAGS or classes & _ICONS) and len((short_text(node) or "a b").split()) <= 1:
        return _GAP
    if classes & _GUTTERS and not before and tag in ("div", "span") and LINE_NUMBERS.fullmatch(node.text()):
        return _NOTHING
    if classes & _CODE or ("code" in style and tag in ("div", "code") and _has_lines(node)):
        return Setting.CODE
    if "fragment" in classes and tag == "div" and (first := next(node.iter(), None)) and _is_line(first):  # Doxygen
        return Setting.CODE
    if tag in BLOCK_TAGS:  # hidden ones are often tabs and answers that open, so the classifier judges them
        return None
    is_unseen = "hidden" in attributes or style & {"hidden", "unseen"}
    if is_unseen and not unfolds(attributes) and short_text(node) is not None:
        return _NOTHING
    if attributes.get("aria-hidden") == "true" and _is_decoration(node):
        return _GAP
    if classes & _SPOKEN_ONLY:
        return _GAP if before and not _has_silent_twin(node) and short_text(node) is not None else Setting.APART
    is_footnote = bool(classes & _FOOTNOTES) or (tag == "a" and is_footnote_mark(node, attributes, before))
    if tag == "sup" or "sup" in style or classes & _RAISED or is_footnote:
        return _script(node, "^", before, is_footnote)
    if tag == "sub" or "sub" in style or classes & _LOWERED:
        return _script(node, "_", before)
    return Setting.APART if "apart" in style or classes & _BOXES else None


def unfolds(attributes: Attributes) -> bool:
    """Whether a hidden element is text that a click shows, such as an answer or the rest of a paragraph."""
    names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}"
    return attributes.get("hidden") == "until-found" or _FOLDED_TEXT.search(names) is not None


@lru_cache(maxsize=512)
def style_says(style: str, is_block: bool) -> frozenset[str | None]:
    """The names of the groups in _STYLE that hold."""
    if is_block and "line-through" not in style and "white-space" not in style:
        return frozenset()
    return frozenset(found.lastgroup for found in _STYLE.finditer(style))


def is_footnote_mark(link: LexborNode, attributes: Attributes, before: str) -> bool:
    """A small number that touches a word and jumps within the page, whatever its class is called."""
    if not (before.isalnum() or before == ".") or not (attributes.get("href") or "").startswith("#"):
        return False
    text = short_text(link) or ""
    return text.isdecimal() and len(text) <= 3


def formula_in_script(node: LexborNode) -> StandIn | None:
    return _formula(node.text()) if (node.attrs.get("type") or "").startswith("math/tex") else None


def formula_in_image(node: LexborNode) -> StandIn | None:
    names = node.attrs.get("class")
    if names and not _FORMULA_IMAGES.isdisjoint(names.split()) and (latex := node.attrs.get("alt")):
        return _formula(without_style(without_delimiters(latex) or latex))
    return None


def starts_anew(node: LexborNode, before: str) -> bool:
    """Whether an element that touches the one before it is a field of its own, which a style sheet sets apart."""
    previous = node.prev
    if previous is None or not previous.is_element_node:
        return False
    names, other_names = node.attrs.get("class") or "", previous.attrs.get("class") or ""
    is_named = bool(names and other_names)
    if _EDITORS_RUN.search(names) or not (is_named or node.tag != previous.tag):
        return False
    first = (short_text(node) or "")[:1]
    if first.isupper():
        is_code = not _CODE_TAGS.isdisjoint(one.tag for one in (node, previous, node.parent) if one)
        return not is_code and not before.isupper() and len(short_text(previous) or "") > 1
    are_fields = is_named and (names != other_names or _ITEM.search(names) is not None)
    return are_fields and (first.isdecimal() or (before.isdecimal() and first.isalpha()))


def part_fractions(pieces: list[str], first_piece: int) -> None:
    """Where markup begins or ends between a whole number and a proper fraction, a space keeps them two."""
    for place in range(len(pieces) - 1, first_piece, -1):
        if pieces[place][:1].isdecimal() and "".join(pieces[max(first_piece, place - 4) : place])[-1:].isdecimal():
            found = _FRACTION.match("".join(pieces[place : place + 8]))
            if found and int(found[1]) < int(found[2]):
                pieces[place] = " " + pieces[place]


def is_hidden(attributes: Attributes) -> bool:
    """Whether the element takes up no room, and no click shows it."""
    says_so = "hidden" in attributes or "hidden" in style_says(attributes.get("style") or "", False)
    return says_so and not unfolds(attributes)


def short_text(node: LexborNode) -> str | None:
    """The text of a small element. None for one that holds blocks or much markup."""
    only = node.first_child
    if only is None or (only.is_text_node and only.next is None):
        return (only and only.text_content) or ""
    texts = []
    for number, inner in enumerate(islice(node.traverse(include_text=True), 1, None)):
        if number > _MOST_NODES or inner.tag in BLOCK_TAGS:
            return None
        if inner.is_text_node and (parent := inner.parent) is not None and parent.tag not in WITHOUT_TEXT:
            texts.append(inner.text_content or "")
    return "".join(texts)


def _formula(latex: str) -> StandIn:
    latex = " ".join(_LATEX_COMMENT.sub(" ", latex).split())
    return StandIn(f"${latex}$", is_formula=True) if latex else _NOTHING


def _as_formula(node: LexborNode, tag: str, classes: frozenset[str]) -> StandIn | None:
    if classes & _MATHJAX_COPIES and any(
        one.tag == "script" and formula_in_script(one) for one in _siblings(node, "next", 3)
    ):
        return _NOTHING
    if tag == "math" or not classes & {"math", "arithmatex"}:  # those names are also given to whole sections
        latex = latex_in(node)
        if latex is None and ("katex" in classes or tag == "mjx-container"):
            latex = node.text(separator=" ").replace("\u200b", "")
    else:
        latex = without_delimiters(short_text(node) or "")
    return None if latex is None else _formula(latex)


def _is_line(node: LexborNode) -> bool:
    return node.tag == "div" and node.attrs.get("class") == "line"


def _has_lines(node: LexborNode) -> bool:
    """Editors put copied code into such an element, with a <div> for each line."""
    return "\n" in node.text(deep=False).strip() or "monospace" in (node.attrs.get("style") or "") or node.tag == "code"


def _is_decoration(node: LexborNode) -> bool:
    """Screen readers are told to skip decoration, but also a text that they get from a label instead."""
    text = short_text(node)
    if text is None or len(text.strip()) > _LONGEST_DECORATION:
        return False
    has_spoken_twin = any(_is_spoken_only(one) for one in _neighbours(node))
    if not any(map(str.isalnum, text)):
        return has_spoken_twin or not _is_telling_sign(node, text)
    outer: LexborNode | None = node
    for _ in range(3):
        outer = outer and outer.parent
        if outer is not None and outer.is_element_node and text.strip() in (outer.attributes.get("aria-label") or ""):
            return False
    return has_spoken_twin or not any(character.isdigit() for character in text)


def _is_telling_sign(node: LexborNode, text: str) -> bool:
    """A number's unit or minus, or the tick that is all that a cell says."""
    if text.strip() in _UNITS:
        return True
    if text in ("-", "−") and node.next is not None and node.next.text()[:1].isdecimal():
        return True
    cell = node.parent
    return cell is not None and cell.tag == "td" and (short_text(cell) or "").strip() == text.strip()


def _is_spoken_only(node: LexborNode) -> bool:
    return node.is_element_node and not _SPOKEN_ONLY.isdisjoint((node.attrs.get("class") or "").split())


def _has_silent_twin(node: LexborNode) -> bool:
    return any(one.is_element_node and one.attrs.get("aria-hidden") == "true" for one in _neighbours(node))


def _neighbours(node: LexborNode) -> list[LexborNode]:
    return _siblings(node, "prev", 2) + _siblings(node, "next", 2)


def _siblings(node: LexborNode, side: str, most: int) -> list[LexborNode]:
    found: list[LexborNode] = []
    while len(found) < most and (node := getattr(node, side)) is not None:
        found.append(node)
    return found


def _script(node: LexborNode, sign: str, before: str, is_footnote: bool = False) -> Setting | StandIn:
    """A superscript or subscript: 10^6, x_(i+1), CO₂, or [3] for a footnote."""
    whole = short_text(node)
    if whole is None or len(whole.strip()) > _LONGEST_SCRIPT:
        return Setting.APART
    if _continues(node.prev, node):
        return _NOTHING
    parts = [_with_inner_scripts(node)]
    while (following := node.next) is not None and _continues(node, following):
        node, whole = following, following.text()
        parts.append(whole)
    text = " ".join("".join(parts).split())
    after = (node.next.text_content or "") if node.next is not None and node.next.is_text_node else ""
    ending = " " if whole[-1:].isspace() else ""
    if not any(map(str.isalnum, text)) or text[0] == "[":
        return StandIn(text + ending)
    if sign == "^" and (is_footnote or _is_link(node)):
        return StandIn(f"[{text.strip('()')}]{ending}")
    if sign == "^" and before.isdecimal() and _ORDINAL.fullmatch(text) and text not in ("a", "e", "o"):
        return StandIn(text + ending)
    if (sign == "^" and after in ("/", "⁄")) or (sign == "_" and before in ("/", "⁄")):  # a fraction
        return StandIn(text + ending, is_apart=True)
    if sign == "_" and text.isdecimal() and (before.isalpha() or before == ")"):  # so that "CO2" finds it
        return StandIn(text.translate(_LOW_DIGITS) + ending, parts_what_follows=not after[:1].isalpha())
    return StandIn(f"{sign}{text}{ending}" if _ONE_TERM.fullmatch(text) else f"{sign}({text}){ending}")


def _continues(first: LexborNode | None, second: LexborNode) -> bool:
    """Word processors cut one exponent into several elements."""
    if first is None or first.tag != second.tag or first.tag not in ("sup", "sub"):
        return False
    return all(
        not one.attributes and next(one.iter(), None) is None and len(one.text()) <= _LONGEST_SCRIPT
        for one in (first, second)
    )


def _with_inner_scripts(node: LexborNode) -> str:
    texts = []
    for child in node.iter(include_text=True):
        if child.is_text_node:
            texts.append(child.text_content or "")
        elif child.tag == "math":
            texts.append(latex_in(child) or "")
        elif child.tag not in WITHOUT_TEXT and child.tag not in _STRUCK_TAGS:
            sign = {"sup": "^", "sub": "_"}.get(child.tag or "", "") if "".join(texts).strip() else ""
            texts.append(sign + _with_inner_scripts(child))
    return "".join(texts)


def _is_link(node: LexborNode) -> bool:
    parent = node.parent
    is_whole_link = parent is not None and parent.tag == "a" and node.prev is None and node.next is None
    return is_whole_link or node.css_first("a[href]") is not None
