"""Counts the list items of Word and OpenDocument texts, as the libraries that convert them lose the numbers.

Each item gets a label in its text, which passes through the library and then becomes the attributes of its <li>.
"""

import re
from collections import defaultdict

from lxml import etree

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TEXT, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style"))
_WORD_TYPES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_EDGE = "\U000f1000"  # for private use
_LABEL = re.compile(rf"{_EDGE}(disc|[1aAiI])(\d+){_EDGE}")
_LABELLED_ITEM = re.compile(rf"<li>((?:\s*<(?:p|h\d|em|strong|code)>)*){_LABEL.pattern}")


def with_item_numbers(html: str) -> str:
    return _LABEL.sub("", _LABELLED_ITEM.sub(r'<li type="\2" value="\3">\1', html))


def label_word_items(document: bytes, numbering: bytes) -> bytes:
    parser = etree.XMLParser(resolve_entities=False)
    root, definitions = etree.fromstring(document, parser), etree.fromstring(numbering, parser)
    abstracts = {one.get(f"{_WORD}abstractNumId"): one for one in definitions.iter(f"{_WORD}abstractNum")}
    linked = {name: one for one in abstracts.values() if (name := _value(one, "styleLink"))}
    lists = {}
    by_style: dict[str | None, tuple[str, int]] = {}
    for num in definitions.iter(f"{_WORD}num"):
        if (abstract := abstracts.get(_value(num, "abstractNumId"))) is not None:
            abstract = linked.get(_value(abstract, "numStyleLink"), abstract)
            levels = {_depth(one): one for holder in (abstract, num) for one in holder.iter(f"{_WORD}lvl")}
            restarts = {_depth(one): _value(one, "startOverride") for one in num.iter(f"{_WORD}lvlOverride")}
            lists[num.get(f"{_WORD}numId")] = abstract, levels, restarts
            for depth, level in levels.items():
                by_style.setdefault(_value(level, "pStyle") or None, (num.get(f"{_WORD}numId", ""), depth))
    counts: dict[etree._Element, dict[int, int]] = defaultdict(dict)  # lists of one definition count on together
    for properties in root.findall(f".//{_WORD}p/{_WORD}pPr"):
        name, depth = by_style.get(_value(properties, "pStyle"), ("", 0))
        name = _value(properties, "numPr", "numId") or name
        depth = _number(_value(properties, "numPr", "ilvl"), depth)
        if name not in lists or depth not in lists[name][1] or _is_left_out(properties):
            continue
        abstract, levels, restarts = lists[name]
        last = counts[abstract]
        number = last[depth] + 1 if depth in last else _number(_value(levels[depth], "start"), 1)
        number = _number(restarts.pop(depth, ""), number)
        counts[abstract] = {outer: last[outer] for outer in last if outer < depth} | {depth: number}
        if (form := _value(levels[depth], "numFmt")) not in ("bullet", "none"):
            properties.addnext(run := etree.Element(f"{_WORD}r"))
            etree.SubElement(run, f"{_WORD}t").text = _label(_WORD_TYPES.get(form, "1"), number)
    return etree.tostring(root)


def label_opendocument_items(root: etree._Element, styles: list[etree._Element]) -> None:
    levels = {
        (style.get(f"{_STYLE}name"), _number(level.get(f"{_TEXT}level"), 1)): level
        for part in styles
        for style in part.iter(f"{_TEXT}list-style")
        for level in style
    }
    by_paragraph = {
        style.get(f"{_STYLE}name"): style.get(f"{_STYLE}list-style-name")
        for part in styles
        for style in part.iter(f"{_STYLE}style")
    }
    ends: dict[tuple[str | None, int], int] = {}  # the last number, by a list's style or id and its depth
    for one in root.iter(f"{_TEXT}list"):
        nest = [one, *one.iterancestors(f"{_TEXT}list")]
        name = next(filter(None, (outer.get(f"{_TEXT}style-name") for outer in nest)), None)
        if name is None and (first := one.find(f"*/{_TEXT}p")) is not None:
            name = by_paragraph.get(first.get(f"{_TEXT}style-name"))
        if (level := levels.get((name, len(nest)))) is None:
            continue
        form = level.get(f"{_STYLE}num-format")
        kind = "disc" if not form else form if form in _WORD_TYPES.values() else "1"
        number = _number(one.get(f"{_TEXT}start-value") or level.get(f"{_TEXT}start-value"), 1) - 1
        opens_list = all(outer.getparent().getprevious() is None and outer.getprevious() is None for outer in nest[:-1])
        head = nest[-1] if opens_list else one
        if head.get(f"{_TEXT}continue-list") or "true" in (
            each.get(f"{_TEXT}continue-numbering") for each in (one, head)
        ):
            number = ends.get((head.get(f"{_TEXT}continue-list") or name, len(nest)), number)
        for item in one.iterchildren(f"{_TEXT}list-item"):
            if len(item) and item[0].tag in (f"{_TEXT}p", f"{_TEXT}h"):
                number = _number(item.get(f"{_TEXT}start-value"), number + 1)
                item[0].text = _label(kind, number) + (item[0].text or "")
                _join_paragraphs(item)
        for key in (name, nest[-1].get("{http://www.w3.org/XML/1998/namespace}id")):
            ends[key, len(nest)] = number


def _join_paragraphs(item: etree._Element) -> None:
    """odfdo would make an item of each."""
    first = item[0]
    while (following := first.getnext()) is not None and following.tag == first.tag == f"{_TEXT}p":
        etree.SubElement(first, f"{_TEXT}line-break")
        following.tag, following.tail = f"{_TEXT}span", None
        following.attrib.clear()
        first.append(following)


def _is_left_out(properties: etree._Element) -> bool:
    """A deleted paragraph, or the first of the two copies of a text box."""
    is_copy = next(properties.iterancestors("{*}Choice"), None) is not None
    return is_copy or properties.find(f"{_WORD}rPr/{_WORD}del") is not None


def _label(kind: str, number: int) -> str:
    return f"{_EDGE}{kind}{number}{_EDGE}"


def _value(element: etree._Element, *path: str) -> str:
    found = element.find("/".join(_WORD + step for step in path))
    return "" if found is None else found.get(f"{_WORD}val", "")


def _depth(level: etree._Element) -> int:
    return _number(level.get(f"{_WORD}ilvl"), 0)


def _number(written: str | None, default: int) -> int:
    return int(written) if written and written.isdecimal() else default
