"""Counts the list items and headings of Word and OpenDocument texts, as their converters lose the numbers.

Each item gets a label in its text, which passes through the library and then becomes the attributes of its <li>.
A heading, or anything else that does not become an <li>, begins with its number as the document writes it.
"""

import re
from collections import defaultdict

from lxml import etree

from topicspider.analysis.formats.office_namespaces import STYLE, TEXT, WORD
from topicspider.analysis.markdown.markers import spelled

_WORD_TYPES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_HAN_FORMS = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting")
_HAN_DIGITS = ["", *"一二三四五六七八九"]
_DEEPEST_LEVEL = 10
_LONGEST_PATTERN = 100  # characters of a number and the words around it
_EDGE = "\U000f1000"  # for private use
_LABEL = re.compile(rf"{_EDGE}(disc|[1aAiI])(\d+)x([^{_EDGE}]*){_EDGE}")
_LABELLED_ITEM = re.compile(rf"<li>((?:\s*<(?:p|h\d|em|strong|code)>)*){_LABEL.pattern}")


def with_item_numbers(html: str) -> str:
    return _LABEL.sub(r"\3", _LABELLED_ITEM.sub(r'<li type="\2" value="\3">\1', html))


def label_word_items(document: bytes, numbering: bytes, styles: bytes | None) -> bytes:
    parser = etree.XMLParser(resolve_entities=False)
    root, definitions = etree.fromstring(document, parser), etree.fromstring(numbering, parser)
    abstracts = {one.get(f"{WORD}abstractNumId"): one for one in definitions.iter(f"{WORD}abstractNum")}
    linked = {name: one for one in abstracts.values() if (name := _value(one, "styleLink"))}
    lists = {}
    by_style: dict[str | None, tuple[str, int]] = {}
    for num in definitions.iter(f"{WORD}num"):
        if (abstract := abstracts.get(_value(num, "abstractNumId"))) is not None:
            abstract = linked.get(_value(abstract, "numStyleLink"), abstract)
            levels = {_depth(one): one for holder in (abstract, num) for one in holder.iter(f"{WORD}lvl")}
            restarts = {_depth(one): _value(one, "startOverride") for one in num.iter(f"{WORD}lvlOverride")}
            lists[num.get(f"{WORD}numId")] = abstract, levels, restarts
            for depth, level in levels.items():
                by_style.setdefault(_value(level, "pStyle") or None, (num.get(f"{WORD}numId", ""), depth))
    if styles:
        by_style |= _numbered_styles(etree.fromstring(styles, parser), by_style)
    counts: dict[etree._Element, dict[int, int]] = defaultdict(dict)  # lists of one definition count on together
    for properties in root.findall(f".//{WORD}p/{WORD}pPr"):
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
            properties.addnext(run := etree.Element(f"{WORD}r"))
            written = _written_in_word(levels, counts[abstract], depth)
            etree.SubElement(run, f"{WORD}t").text = _label(_WORD_TYPES.get(form, "1"), number, written)
    return etree.tostring(root)


def _numbered_styles(
    styles: etree._Element, linked: dict[str | None, tuple[str, int]]
) -> dict[str | None, tuple[str, int]]:
    """The list and the depth of each style that names one, or is based on a style that does."""
    by_name = {one.get(f"{WORD}styleId"): one for one in styles.iter(f"{WORD}style")}
    found = {}
    for name, style in by_name.items():
        owner, depth = name, ""
        for _ in range(_DEEPEST_LEVEL):
            depth = depth or _value(style, "pPr", "numPr", "ilvl")
            if num := _value(style, "pPr", "numPr", "numId"):
                found[name] = num, _number(depth, linked.get(owner, ("", 0))[1])
                break
            if (owner := _value(style, "basedOn")) not in by_name:
                break
            style = by_name[owner]
    return found


def _written_in_word(levels: dict[int, etree._Element], counts: dict[int, int], depth: int) -> str:
    """Fills in the level's pattern, such as "%1.%2" or "Article %1"."""
    is_legal = levels[depth].find(f"{WORD}isLgl") is not None  # "Article IV" is followed by "Section 4.1"

    def number(place: re.Match[str]) -> str:
        outer = int(place[1]) - 1
        if outer not in levels:
            return ""
        count, form = counts.get(outer, _number(_value(levels[outer], "start"), 1)), _value(levels[outer], "numFmt")
        if form == "decimalZero":
            return f"{count:02}"
        if form in _HAN_FORMS and not is_legal and 0 < count < 100:
            tens = f"{_HAN_DIGITS[count // 10]}十".removeprefix("一") if count > 9 else ""
            return tens + _HAN_DIGITS[count % 10]
        return "" if form == "none" else spelled(count, "1" if is_legal else _WORD_TYPES.get(form, "1"))

    written = re.sub("%([1-9])", number, _value(levels[depth], "lvlText")[:_LONGEST_PATTERN])
    return written if _value(levels[depth], "suff") == "nothing" else f"{written} "


def number_opendocument_headings(root: etree._Element, styles: list[etree._Element]) -> None:
    levels = {
        _number(level.get(f"{TEXT}level"), 1): level
        for part in styles
        for level in part.iter(f"{TEXT}outline-level-style")
    }
    levels = {depth: level for depth, level in levels.items() if level.get(f"{STYLE}num-format")}
    starts = {depth: _number(level.get(f"{TEXT}start-value"), 1) for depth, level in levels.items()}
    by_name = {style.get(f"{STYLE}name"): style for part in styles for style in part.iter(f"{STYLE}style")}
    counts: dict[int, int] = {}
    for heading in root.iter(f"{TEXT}h"):
        depth = _number(heading.get(f"{TEXT}outline-level"), 1)
        if depth not in levels or depth > _DEEPEST_LEVEL or not _is_in_outline(heading, by_name):
            continue
        if heading.get(f"{TEXT}is-list-header") == "true" or heading.getparent().tag.startswith(f"{TEXT}list-"):
            continue
        is_restart = depth not in counts or heading.get(f"{TEXT}restart-numbering") == "true"
        number = _number(heading.get(f"{TEXT}start-value"), starts[depth] if is_restart else counts[depth] + 1)
        counts = {outer: counts.get(outer, starts[outer]) for outer in range(depth) if outer in levels} | {
            depth: number
        }
        first = depth + 1 - _number(levels[depth].get(f"{TEXT}display-levels"), 1)
        parts = [spelled(counts[one], levels[one].get(f"{STYLE}num-format")) for one in counts if one >= first]
        before, after = (levels[depth].get(f"{STYLE}num-{end}", "")[:_LONGEST_PATTERN] for end in ("prefix", "suffix"))
        etree.strip_elements(heading, f"{TEXT}number", with_tail=False)  # a copy that some programs save
        heading.text = f"{before}{'.'.join(parts)}{after} {heading.text or ''}"


def _is_in_outline(heading: etree._Element, styles: dict[str | None, etree._Element]) -> bool:
    """Whether its style, or one that this is based on, belongs to the numbering of chapters."""
    name = heading.get(f"{TEXT}style-name")
    for _ in range(_DEEPEST_LEVEL):
        if (style := styles.get(name)) is None:
            break
        if (named := style.get(f"{STYLE}list-style-name")) is not None:
            return named == "Outline"
        if style.get(f"{STYLE}default-outline-level"):
            return True
        name = style.get(f"{STYLE}parent-style-name")
    return False


def label_opendocument_items(root: etree._Element, styles: list[etree._Element]) -> None:
    levels = {
        (style.get(f"{STYLE}name"), _number(level.get(f"{TEXT}level"), 1)): level
        for part in styles
        for style in part.iter(f"{TEXT}list-style")
        for level in style
    }
    by_paragraph = {
        style.get(f"{STYLE}name"): style.get(f"{STYLE}list-style-name")
        for part in styles
        for style in part.iter(f"{STYLE}style")
    }
    ends: dict[tuple[str | None, int], int] = {}  # the last number, by a list's style or id and its depth
    for one in root.iter(f"{TEXT}list"):
        nest = [one, *one.iterancestors(f"{TEXT}list")]
        name = next(filter(None, (outer.get(f"{TEXT}style-name") for outer in nest)), None)
        if name is None and (first := one.find(f"*/{TEXT}p")) is not None:
            name = by_paragraph.get(first.get(f"{TEXT}style-name"))
        if (level := levels.get((name, len(nest)))) is None:
            continue
        form = level.get(f"{STYLE}num-format")
        kind = "disc" if not form else form if form in _WORD_TYPES.values() else "1"
        number = _number(one.get(f"{TEXT}start-value") or level.get(f"{TEXT}start-value"), 1) - 1
        opens_list = all(outer.getparent().getprevious() is None and outer.getprevious() is None for outer in nest[:-1])
        head = nest[-1] if opens_list else one
        if head.get(f"{TEXT}continue-list") or "true" in (
            each.get(f"{TEXT}continue-numbering") for each in (one, head)
        ):
            number = ends.get((head.get(f"{TEXT}continue-list") or name, len(nest)), number)
        for item in one.iterchildren(f"{TEXT}list-item"):
            if len(item) and item[0].tag in (f"{TEXT}p", f"{TEXT}h"):
                number = _number(item.get(f"{TEXT}start-value"), number + 1)
                item[0].text = _label(kind, number) + (item[0].text or "")
                _join_paragraphs(item)
        for key in (name, nest[-1].get("{http://www.w3.org/XML/1998/namespace}id")):
            ends[key, len(nest)] = number


def _join_paragraphs(item: etree._Element) -> None:
    """odfdo would make an item of each."""
    first = item[0]
    while (following := first.getnext()) is not None and following.tag == first.tag == f"{TEXT}p":
        etree.SubElement(first, f"{TEXT}line-break")
        following.tag, following.tail = f"{TEXT}span", None
        following.attrib.clear()
        first.append(following)


def _is_left_out(properties: etree._Element) -> bool:
    """A deleted paragraph, or the first of the two copies of a text box."""
    is_copy = next(properties.iterancestors("{*}Choice"), None) is not None
    return is_copy or properties.find(f"{WORD}rPr/{WORD}del") is not None


def _label(kind: str, number: int, written: str = "") -> str:
    return f"{_EDGE}{kind}{number}x{written}{_EDGE}"


def _value(element: etree._Element, *path: str) -> str:
    found = element.find("/".join(WORD + step for step in path))
    return "" if found is None else found.get(f"{WORD}val", "")


def _depth(level: etree._Element) -> int:
    return _number(level.get(f"{WORD}ilvl"), 0)


def _number(written: str | None, default: int) -> int:
    return int(written) if written and written.isdecimal() else default
