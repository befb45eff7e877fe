"""Measures every element of a page once, for those who look for its rows."""

import re
from dataclasses import dataclass

from topicspider.analysis.urls import is_asset, resolve
from topicspider.tasks.induce.elements import Element, children, names_of

_MENU_TAGS = frozenset({"nav", "footer", "aside", "dialog"})
_MENU_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|(?:mega|sub|main)?menu|footer|contentinfo|breadcrumbs?|sidebar|sphinxsidebar"
    r"|dropdown|drawer|modal|popup|cookies?|facets?|filters?|related|recommend\w*|similar|pagination|faqs?|accordion"
    r"|reviews|testimonials?)(?![a-z])"
)
_HIDDEN = re.compile(r"display\s*:\s*none")


@dataclass(slots=True)
class Measure:
    path: int  # equal for elements with the same tags all the way up
    chars: int = 0
    link_chars: int = 0
    images: int = 0
    menus: int = 0  # how many of it and its ancestors look like menus, up to 2


class Survey:
    def __init__(self, root: Element, url: str, encoding: str = "utf-8") -> None:
        self.root = root
        self.url = url
        self._encoding = encoding
        self._base = url
        self._base = self.address(next(iter(root.xpath("//base/@href")), "")) or url
        self.measures: dict[Element, Measure] = {}
        self._targets: dict[str, str | None] = {}
        self._walk()
        self._add_up()
        self._mark_menus()

    def address(self, href: str) -> str | None:
        try:
            return resolve(href, self._base, self._encoding)
        except ValueError:
            return None

    def target_of(self, link: Element) -> str | None:
        """The other page that `link` leads to."""
        href = link.get("href")
        if href is None or href.strip().startswith("#"):
            return None
        if href not in self._targets:
            url = self.address(href)
            self._targets[href] = None if url is None or url == self.url or is_asset(url) else url
        return self._targets[href]

    def _walk(self) -> None:
        paths: dict[tuple[int, str], int] = {}
        pending = [(self.root, -1)]
        while pending:
            element, parent_path = pending.pop()
            path = paths.setdefault((parent_path, element.tag), len(paths))
            self.measures[element] = Measure(path, own_chars(element), images=int(element.tag == "img"))
            pending += [(child, path) for child in reversed(children(element))]

    def _add_up(self) -> None:
        for element, measure in reversed(self.measures.items()):
            if element.tag == "a" and element.get("href") is not None:
                measure.link_chars = measure.chars
            if parent := self.measures.get(element.getparent()):
                parent.chars += measure.chars
                parent.link_chars += measure.link_chars
                parent.images += measure.images

    def _mark_menus(self) -> None:
        for element, measure in self.measures.items():
            parent = self.measures.get(element.getparent())
            measure.menus = min(2, (parent.menus if parent else 0) + self._is_menu(element, measure))

    def _is_menu(self, element: Element, measure: Measure) -> bool:
        if element.tag in _MENU_TAGS or element.get("hidden") is not None or _HIDDEN.search(element.get("style") or ""):
            return True
        if element.tag == "header" and not element.xpath("ancestor::article | ancestor::main | ancestor::li"):
            return True
        if element.tag in ("html", "body", "main") or not _MENU_NAMES.search(names_of(element)):
            return False
        # A wrapper is often named after its layout, as in "with-sidebar".
        is_mostly_links = measure.link_chars > 0.8 * measure.chars
        is_large = measure.chars > 0.6 * self.measures[self.root].chars and not is_mostly_links
        return not is_large and not element.xpath(".//h1 | .//main")


def own_chars(element: Element) -> int:
    """The length of the text that lies directly in `element`. A Chinese character says as much as three letters."""
    text = " ".join("".join([element.text or "", *(child.tail or "" for child in element)]).split())
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
