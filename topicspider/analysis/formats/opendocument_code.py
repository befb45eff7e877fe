"""Takes the code out of an OpenDocument text and puts it back as <pre>, as odfdo would lose its layout."""

import re
from functools import cache
from html import escape

from lxml import etree

from topicspider.analysis.formats.office_namespaces import STYLE, TEXT

_CODE_STYLE = re.compile(r"Preformatted|Source(?:_20_| )?(?:Code|Text)|^Code(?:$|_|Block)|Teletype", re.IGNORECASE)
_CODE_FONT = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|\bcode\b", re.IGNORECASE)
_EDGE = "\U000f1001"  # for private use
_SPACES = {f"{TEXT}s": "\1", f"{TEXT}tab": "\2", f"{TEXT}line-break": "\3"}  # signs that XML cannot hold
_FROM_SIGNS = str.maketrans("\1\2\3", " \t\n")
_WIDEST_SPACE = 200
_MOST_PARENTS = 20


def take_code(root: etree._Element, parts: list[etree._Element]) -> list[list[str]]:
    """The lines of each listing. A paragraph with the listing's number stays in its place."""
    styles = {style.get(f"{STYLE}name"): style for part in parts for style in part.iter(f"{STYLE}style")}

    @cache
    def is_code(name: str | None) -> bool:
        for _ in range(_MOST_PARENTS):
            if name is None or name == "Standard":  # a whole text may be set like a typescript
                break
            if _CODE_STYLE.search(name):
                return True
            if (style := styles.get(name)) is None:
                break
            if any(_CODE_FONT.search(properties.get(f"{STYLE}font-name", "")) for properties in style):
                return True
            name = style.get(f"{STYLE}parent-style-name")
        return False

    def is_all_code(element: etree._Element) -> bool:
        if is_code(element.get(f"{TEXT}style-name")):
            return True
        spans = [child for child in element if child.tag == f"{TEXT}span" or "".join(child.itertext()).strip()]
        return bool(spans) and not "".join(element.xpath("text()")).strip() and all(map(is_all_code, spans))

    listings: list[list[str]] = []
    last = None
    for paragraph in list(root.iter(f"{TEXT}p")):
        holder = paragraph.getparent()
        if holder is None or holder.tag == f"{TEXT}note-body" or not is_all_code(paragraph):
            continue
        if next(paragraph.iter("{*}note", "{*}frame", "{*}annotation"), None) is not None:
            continue
        if last is not None and paragraph.getprevious() is last:
            listings[-1].append(_as_written(paragraph))
            holder.remove(paragraph)
        elif holder.tag != f"{TEXT}list-item" or paragraph.getprevious() is not None:
            listings.append([_as_written(paragraph)])
            paragraph.clear()
            paragraph.text, last = f"{_EDGE}{len(listings) - 1}{_EDGE}", paragraph
    return listings


def with_code(html: str, listings: list[list[str]]) -> str:
    waiting = {str(number): escape("\n".join(lines)) for number, lines in enumerate(listings)}
    return re.sub(rf"{_EDGE}(\d+){_EDGE}", lambda found: f"<pre>{waiting.pop(found[1], '')}</pre>", html)


def _as_written(paragraph: etree._Element) -> str:
    """A line end in the XML itself is a space, or nothing at the paragraph's edge."""
    return re.sub(r"\n[ \t]*", " ", re.sub(r"\A\n[ \t]*|\n[ \t]*\Z", "", _spelled_out(paragraph))).translate(
        _FROM_SIGNS
    )


def _spelled_out(element: etree._Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{TEXT}c", 1)), _WIDEST_SPACE)
    return (element.text or "") + "".join(_spelled_out(child) + (child.tail or "") for child in element)
