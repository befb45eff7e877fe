"""Measures every element of a page once, for those who look for its rows."""

import re
from dataclasses import dataclass

from topicspider.analysis.urls import is_asset
from topicspider.tasks.induce.elements import Element, children, names_of
from topicspider.tasks.run.page import TaskPage

FRAME = 3

_MENU_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|(?:mega|sub|main)?menu|breadcrumbs?|dropdown|drawer|modal|popup|facets?"
    r"|filters?|related|recommend\w*|similar|pagination|faqs?|accordion|reviews|testimonials?|swatch\w*"
    r"|variants?)(?![a-z])"
)
# What stands beside the content on every page of a site.
_FRAME_NAMES = re.compile(r"(?<![a-z])(?:footer|contentinfo|sidebar|sphinxsidebar|consent|onetrust)(?![a-z])")
_HIDDEN = re.compile(r"display\s*:\s*none")


@dataclass(slots=True)
class Measure:
    path: int  # equal for elements with the same tags all the way up
    chars: int = 0
    link_chars: int = 0
    images: int = 0
    menus: int = 0  # how surely it lies in a menu or the like, up to FRAME


class PageMeasures:
    def __init__(self, page: TaskPage) -> None:
        self.root, self.url, self._page = page.selector.root, page.url, page
        self.by_element: dict[Element, Measure] = {}
        self._targets: dict[str, str | None] = {}
        self._walk()
        self._add_up()
        self._mark_menus()

    def target_of(self, link: Element) -> str | None:
        """The other page that `link` leads to."""
        href = link.get("href", "")
        if href not in self._targets:
            url = self._page.address(href)
            self._targets[href] = None if url is None or url == self.url or is_asset(url) else url
        return self._targets[href]

    def _walk(self) -> None:
        paths: dict[tuple[int, str], int] = {}
        pending = [(self.root, -1)]
        while pending:
            element, parent_path = pending.pop()
            path = paths.setdefault((parent_path, element.tag), len(paths))
            self.by_element[element] = Measure(path, own_chars(element), images=int(element.tag == "img"))
            pending += [(child, path) for child in reversed(children(element))]

    def _add_up(self) -> None:
        for element, measure in reversed(self.by_element.items()):
            if element.tag == "a" and element.get("href") is not None:
                measure.link_chars = measure.chars
            if parent := self.by_element.get(element.getparent()):
                parent.chars += measure.chars
                parent.link_chars += measure.link_chars
                parent.images += measure.images

    def _mark_menus(self) -> None:
        for element, measure in self.by_element.items():
            parent = self.by_element.get(element.getparent())
            measure.menus = min(FRAME, (parent.menus if parent else 0) + self._menus_of(element, measure))

    def _menus_of(self, element: Element, measure: Measure) -> int:
        names = "" if element.tag in ("html", "body", "main") else names_of(element)
        if element.tag in ("header", "footer", "aside", "dialog") or _FRAME_NAMES.search(names):
            is_in_content = element.xpath("ancestor::article | ancestor::li")
            sureness = 1 if is_in_content else FRAME
        elif element.tag == "nav" or _MENU_NAMES.search(names):
            sureness = 2 if element.tag == "nav" and "toc" not in names else 1
        else:
            return int(element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style") or "")))
        # A wrapper is often named after its layout, as in "with-sidebar".
        is_mostly_links = measure.link_chars > 0.8 * measure.chars
        is_large = measure.chars > 0.6 * self.by_element[self.root].chars and not is_mostly_links
        has_title = element.tag not in ("header", "footer") and element.xpath(".//h1 | .//main")
        return 0 if is_large or has_title else sureness


def own_chars(element: Element) -> int:
    """The length of the text that lies directly in `element`. A Chinese character says as much as three letters."""
    text = " ".join("".join([element.text or "", *(child.tail or "" for child in element)]).split())
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
