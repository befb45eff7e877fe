"""Turns a click on a page into a selector."""

from collections.abc import Sequence
from copy import deepcopy

from lxml.etree import XPathError
from lxml.html import tostring

from topicspider.errors import UserError
from topicspider.tasks.induce.elements import Element, children, classes_of, text_of
from topicspider.tasks.induce.measures import PageMeasures
from topicspider.tasks.induce.paging import selectors_for_next
from topicspider.tasks.induce.rows import best_group, groups_of, sample_of
from topicspider.tasks.induce.selectors import select, selector_for_all, selector_within
from topicspider.tasks.run.page import TaskPage
from topicspider.wording.messages import Message

NUMBER_ATTRIBUTE = "data-element"

# An element's number from `numbered_html`, an XPath, or the indexes of the children from <html> down, counted from 0.
Place = int | str | Sequence[int]


def numbered_html(page: TaskPage) -> str:
    """The page with a number on each element. Unlike a path, it holds when a sanitiser reshapes the tree."""
    root = deepcopy(page.selector.root)
    for number, element in enumerate(root.iter("*")):
        element.set(NUMBER_ATTRIBUTE, str(number))
    return tostring(root, encoding="unicode")


def numbers_of(page: TaskPage, elements: Sequence[Element]) -> list[int]:
    """For marking what a selector matches."""
    wanted = set(elements)
    return [number for number, element in enumerate(page.selector.root.iter("*")) if element in wanted]


def selector_for_one(page: TaskPage, place: Place) -> str:
    """The clicked element alone."""
    return selector_for_all([element_at(page, place)])


def selector_for_rows(page: TaskPage, place: Place) -> str:
    """The row that was clicked, anywhere inside it, and all rows like it."""
    element = element_at(page, place)
    around = {element, *element.iterancestors()}
    measures = PageMeasures(page)
    rows = best_group([group for group in groups_of(measures) if not around.isdisjoint(group)], measures)
    if not rows:
        raise UserError(Message("nothing else on the page is built like that: click inside one of the repeated rows"))
    return selector_for_all(rows)


def selector_for_key(page: TaskPage, row_selector: str, place: Place) -> str:
    """The clicked part of one row, and the same part of every other."""
    element = element_at(page, place)
    rows = select(page.selector.root, row_selector)
    row = next((around for around in [element, *element.iterancestors()] if around in rows), None)
    if row is None:
        raise UserError(Message("that is outside the rows: click inside one of them"))
    # Try the selector of this row on the others, so that a class which only this row has is left out.
    pairs = [(row, element)]
    pairs += [(other, twin) for other in sample_of(rows) if (twin := _twin(element, row, other)) is not None]
    shared = selector_within(pairs)
    return shared if select(row, shared)[:1] == [element] else selector_within(pairs[:1])


def rows_left_out(page: TaskPage, row_selector: str) -> list[Element]:
    """Elements that stand as the rows do, at any depth of the same list, and that the selector does not find."""
    rows = select(page.selector.root, row_selector)
    if len(rows) < 2:
        return []

    def shape(element: Element) -> tuple[str, ...]:
        return element.tag, element.getparent().tag, *(child.tag for child in children(element)[:1])

    holders = {around for row in rows for around in row.iterancestors()}
    shared = set.intersection(*(set(row.iterancestors()) for row in rows))
    whole = next((around for around in rows[0].iterancestors() if around in shared), None)
    shapes = {shape(row) for row in rows if row.getparent() is not None}
    covered = {part for row in rows for part in row.iter()}
    others = [] if whole is None else [one for one in whole.iterdescendants("*") if one not in covered]
    return [one for one in others if one not in holders and shape(one) in shapes and text_of(one)]


def widened_key(page: TaskPage, row_selector: str, selector: str, place: Place) -> str:
    """Finds what `selector` finds in each row, and the clicked part too, with its like in the rows that had nothing."""
    element, rows = element_at(page, place), select(page.selector.root, row_selector)
    further = selector_for_key(page, row_selector, place)
    known = {row: found[0] for row in rows if (found := select(row, selector))}
    own = next(around for around in [element, *element.iterancestors()] if around in rows)
    wanted = {row: found[0] for row in rows if (found := select(row, further))} | known | {own: element}
    shared = selector_within([(row, wanted[row]) for row in [own, *sample_of(list(wanted))]])
    fits = all(select(row, shared)[:1] == [part] for row, part in wanted.items())
    return shared if fits else f"{selector}, {further}"


def widened_rows(page: TaskPage, row_selector: str, place: Place) -> str:
    """The rows so far, and those like the clicked one."""
    root, element = page.selector.root, element_at(page, place)
    rows = select(root, row_selector)
    left_out = rows_left_out(page, row_selector)
    twin = next((around for around in [element, *element.iterancestors()] if rows and around.tag == rows[0].tag), None)
    if twin is None or not set(twin.iterdescendants()).isdisjoint(rows):
        return f"{row_selector}, {selector_for_rows(page, place)}"
    further = left_out if twin in left_out else [other for other in twin.getparent() if other.tag == twin.tag]
    wanted = list(dict.fromkeys([*rows, *further]))
    shared = selector_for_all(wanted)
    if set(select(root, shared)) == set(wanted):
        return shared
    kinds = {classes_of(one)[:1] for one in further}
    groups = ([one for one in further if classes_of(one)[:1] == kind] for kind in sorted(kinds))
    return ", ".join([row_selector, *map(selector_for_all, groups)])


def selector_for_next_page(page: TaskPage, place: Place) -> str:
    element = element_at(page, place)
    links = element.xpath("ancestor-or-self::a[@href] | descendant::a[@href]")
    if not links:
        raise UserError(Message("that is not a link: click the link to the next page"))
    return selectors_for_next(links[0])[0]


def element_at(page: TaskPage, place: Place) -> Element:
    root = page.selector.root
    if isinstance(place, int):
        found = list(root.iter("*"))[place : place + 1] if place >= 0 else []
    elif isinstance(place, str):
        found = _by_xpath(root, place)
    else:
        found = [root]
        for index in place:
            found = found[0].findall("*")[index : index + 1] if found and index >= 0 else []
    if not found:
        raise UserError(Message("the page has no such element: load it again"))
    return found[0]


def _by_xpath(root: Element, xpath: str) -> list[Element]:
    try:
        # Browsers put a <tbody> into every table.
        found = root.xpath(xpath) or root.xpath(xpath.replace("/tbody[1]", "").replace("/tbody", ""))
    except (XPathError, ValueError):
        raise UserError(Message("{xpath!r} is not an XPath", xpath=xpath[:80])) from None
    return [node for node in found if isinstance(node, Element)] if isinstance(found, list) else []


def _twin(element: Element, row: Element, other: Element) -> Element | None:
    """What stands in `other` where `element` stands in `row`."""
    if element is row:
        return other
    parent = _twin(element.getparent(), row, other)
    if parent is None:
        return None
    own, theirs = ([child for child in around if child.tag == element.tag] for around in (element.getparent(), parent))
    if classes := set(element.classes):
        own, theirs = ([child for child in group if classes & set(child.classes)] for group in (own, theirs))
    return theirs[own.index(element)] if own.index(element) < len(theirs) else None
