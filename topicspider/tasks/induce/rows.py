"""Finds what a page lists: the group of like elements that holds the most, outside its menus."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice
from statistics import fmean, median

from topicspider.tasks.induce.elements import HEADINGS, Element, classes_of
from topicspider.tasks.induce.measures import FRAME, PageMeasures, own_chars

_GROUPS_STUDIED = 150
_ROWS_STUDIED = 20
_PARTS_STUDIED = 300
_FULL_ROW_CHARS = 1500
_IMAGE_CHARS = 40
_MENU_WEIGHT = 0.12
_NEVER_ROWS = HEADINGS | {"b", "strong", "em", "i", "code", "pre", "label", "button", "option", "td", "th", "br", "img"}


def find_rows(measures: PageMeasures) -> list[Element]:
    """The rows of the page's main list in order, or none."""
    return best_group([group for group in groups_of(measures) if measures.by_element[group[0]].menus < FRAME], measures)


def best_group(groups: list[list[Element]], measures: PageMeasures) -> list[Element]:
    groups = sorted(groups, key=lambda group: -_bulk(group, measures))[:_GROUPS_STUDIED]
    scores = [score_of(group, measures) for group in groups]
    if not any(scores):
        return []
    return groups[scores.index(max(scores))]


def groups_of(measures: PageMeasures) -> list[list[Element]]:
    """Every set of elements that could be rows: siblings of one tag, and cousins of one class."""
    groups: defaultdict[Hashable, list[Element]] = defaultdict(list)
    for element, measure in measures.by_element.items():
        parent = element.getparent()
        if parent is None or element.tag in _NEVER_ROWS or not measure.chars or _is_table_head(element):
            continue
        classes = classes_of(element)
        keys: list[Hashable] = [(parent, element.tag), (measure.path, measure.menus > 0, classes_of(parent), classes)]
        keys += [(measure.path, measure.menus > 0, name) for name in classes]
        keys += [(parent, element.tag, name) for name in classes]
        if element.tag == "a":
            keys.append((parent.getparent(), measure.path))
            # A table of contents lists pages at every depth, among links to their sections.
            lists = list(element.iterancestors("ul", "ol", "dl"))
            if lists and "#" not in element.get("href", "#"):
                keys.append((lists[-1], "pages"))
        for key in keys:
            groups[key].append(element)
    distinct = dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1)
    return [list(group) for group in distinct]


def score_of(rows: Sequence[Element], measures: PageMeasures) -> float:
    """High for many rows that are built alike, of several parts, and say different things."""
    sample = sample_of(rows)
    shapes = [_shape(row, measures) for row in sample]
    counts = Counter(part for shape in shapes for part in shape)
    usual = {part for part, count in counts.items() if count > 0.6 * len(sample)}
    likeness = fmean(len(usual & shape.keys()) / len(usual) for shape in shapes) if usual else 0
    # In a section that holds a whole list, the same parts come again and again.
    repeats = median(max((shape[part] for part in usual if part[1] == "link"), default=1) or 1 for shape in shapes)
    variety = len({row.text_content() for row in sample}) / len(sample)
    linked = min(1, len(_targets(sample, measures)) / len(sample))
    if all(measures.by_element[row].link_chars > 0.9 * measures.by_element[row].chars for row in sample):
        variety *= min(1, len(_targets(rows, measures)) / len(rows))  # mere links count by the pages they lead to
    parts = min(len(usual), 5)
    richness = (0.1, 0.1, 0.3, 0.6, 0.9, 1)[parts] + linked * (0, 0.3, 0.4, 0.4, 0.25, 0.2)[parts]
    # Some tables give each record two rows, and name only one of them.
    likeness *= max(Counter(bool(classes_of(row)) for row in rows).values()) / len(rows)
    richness *= 1 + 0.4 * fmean(_has_headline(row) for row in sample)
    few = 0.6 if len(rows) == 2 else 1
    return _bulk(rows, measures) * likeness * variety * richness * few / math.sqrt(max(1, repeats / 2))


def sample_of(rows: Sequence[Element]) -> Sequence[Element]:
    """At random, since every second row may be of another kind, but the same each time."""
    chosen = random.Random(0).sample(range(len(rows)), min(len(rows), _ROWS_STUDIED))
    return [rows[index] for index in sorted(chosen)]


def _targets(rows: Sequence[Element], measures: PageMeasures) -> set[str]:
    return {target for row in rows for link in row.iter("a") if (target := measures.target_of(link))}


def _bulk(rows: Sequence[Element], measures: PageMeasures) -> float:
    """Grows faster with the number of rows than with their size, so that a list beats the sections that hold it."""
    total = 0.0
    for row in rows:
        measure = measures.by_element[row]
        chars = min(measure.chars, _FULL_ROW_CHARS) + _IMAGE_CHARS * bool(measure.images)
        total += chars**0.7 * _MENU_WEIGHT**measure.menus
    return total


def _shape(row: Element, measures: PageMeasures) -> Counter[tuple[int, str]]:
    """How often the row has text, a link or a picture at each path."""
    shape: Counter[tuple[int, str]] = Counter()
    targets = set()
    for count, element in enumerate(row.iter("*")):
        measure = measures.by_element.get(element)
        if count > _PARTS_STUDIED:
            break
        if measure is None:
            continue
        if element.tag == "img":
            shape[measure.path, "image"] += 1
        elif element.tag == "td" and own_chars(element):
            shape[measure.path, f"cell {element.getparent().index(element)}"] += 1
        elif own_chars(element) > 1:
            shape[measure.path, "." + "".join(classes_of(element)[:1])] += 1
        if element.tag == "a" and (target := measures.target_of(element)) and (measure.path, target) not in targets:
            targets.add((measure.path, target))
            shape[measure.path, "link"] += 1
    return shape


def _has_headline(row: Element) -> bool:
    near_links = (element for link in islice(row.iter("a"), 5) for element in (link, link.getparent()))
    return any(element.tag in HEADINGS or "title" in (element.get("class") or "") for element in near_links)


def _is_table_head(element: Element) -> bool:
    return element.tag == "tr" and element.find("td") is None
