"""A task's rules while someone makes them by pointing."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from topicspider.analysis.formats.sniff import kind_of
from topicspider.analysis.html.limits import Unreadable, check_limits
from topicspider.console.language import _
from topicspider.errors import UserError
from topicspider.fetch import WebPage, fetch
from topicspider.guard import Guard
from topicspider.tasks.induce import pointing
from topicspider.tasks.induce.elements import Element
from topicspider.tasks.induce.suggest import PAGES_TO_READ, detail_keys
from topicspider.tasks.run.filters import Values, next_address, read_records, read_rows, whole_page
from topicspider.tasks.run.matches import find_all
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter, Key, Locator, Paging, Task
from topicspider.wording.messages import Message

_SAMPLES = 3


@dataclass
class Draft:
    task: Task
    guard: Guard
    settings: Mapping[str, str]
    saved: Task | None = None  # as it was, if it is being edited
    _fetched: dict[str, WebPage] = field(default_factory=dict)

    def fetch(self, url: str) -> WebPage:
        """Each page is fetched once, so that its elements keep their numbers."""
        if url not in self._fetched:
            fetched = fetch(url, self.guard, self.settings)
            if kind_of(fetched.body, fetched.content_type) != "html":
                raise UserError(_("{url} is not a web page.", url=url))
            try:
                check_limits(fetched.text)
            except Unreadable as error:
                raise UserError(Message("cannot study {url}: {cause}", url=url, cause=error)) from None
            self._fetched[url] = self._fetched[fetched.url] = fetched
        return self._fetched[url]

    def page_of(self, one: Filter) -> TaskPage:
        addresses = self._addresses(one)
        if not addresses:
            raise UserError(_("No row has a link to follow."))
        return self._page(addresses[0])

    def preview(self, one: Filter) -> list[Values]:
        """The records of the first page, or of the first few that rows lead to."""
        records = []
        for url in self._addresses(one)[: _SAMPLES if one.source else 1] if one.keys else []:
            with suppress(UserError):
                records += read_records(one, self._page(url), self.task.fetched_keys(one.id))
        return records

    def marks(self, one: Filter, page: TaskPage) -> dict[str, list[int]]:
        """The numbers of the elements that the filter's rules match."""
        found = {
            "row": find_all(one.row, whole_page(page), page) if one.row else [],
            "key": [match for row in (read_rows(one, page) if one.keys else []) for match in row.values() if match],
            "next": find_all(one.paging.next, whole_page(page), page) if one.paging else [],
        }
        return {
            kind: pointing.numbers_of(page, [match.node for match in matches if match.node is not None])
            for kind, matches in found.items()
        }

    def next_page(self, one: Filter, page: TaskPage) -> str | None:
        return next_address(one.paging.next, page) if one.paging else None

    def pick_rows(self, one: Filter, element: int) -> None:
        row = Locator(css=pointing.selector_for_rows(self.page_of(one), element))
        if row != one.row:  # the keys were parts of the old rows
            self.put(replace(one, row=row, keys=(), limit=None))

    def pick_key(self, one: Filter, element: int, name: str, as_link: bool) -> None:
        """The first click in a list also finds its rows."""
        page = self.page_of(one)
        if not one.row and not one.keys and not one.source:
            with suppress(UserError):
                one = replace(one, row=Locator(css=pointing.selector_for_rows(page, element)))
        if as_link:
            element = _link_at(page, element)
        if one.row and one.row.css:
            css = pointing.selector_for_key(page, one.row.css, element)
        else:
            css = pointing.selector_for_one(page, element)
        key_id = _key_id(name) or _free_id(one, as_link)
        default = "" if one.keys and one.keys[0].id != key_id else None  # a row without its first key is no record
        key = Key(key_id, Locator(css=css), "address" if as_link else "text", default)
        self.put(replace(one, keys=tuple(({old.id: old for old in one.keys} | {key_id: key}).values())))

    def pick_cut(self, one: Filter, element: int) -> None:
        """Leaves a part out of the collected value that holds it."""
        page = self.page_of(one)
        clicked = pointing.element_at(page, element)
        scopes = find_all(one.row, whole_page(page), page) if one.row else [whole_page(page)]
        for key in (key for key in one.keys if key.format != "address" and not key.locator.field):
            nodes = {match.node for scope in scopes for match in find_all(key.locator, scope, page)}
            holder = next((around for around in clicked.iterancestors() if around in nodes), None)
            if holder is not None:
                cropped = replace(key, crops=(*key.crops, _locator_within(holder, clicked)))
                self.put(replace(one, keys=tuple(cropped if other is key else other for other in one.keys)))
                return
        raise UserError(_("Click inside a text that you have chosen."))

    def pick_next(self, one: Filter, element: int) -> None:
        locator = Locator(css=pointing.selector_for_next_page(self.page_of(one), element))
        self.put(replace(one, paging=Paging(locator, one.paging.count if one.paging else PAGES_TO_READ)))

    def follow(self, one: Filter, key_id: str) -> Filter:
        """Adds a filter for the pages that a key links to."""
        name = f"{one.id}-{key_id}" if self.task.filter("detail") else "detail"
        child = Filter(name, detail_keys([]), source=f"{one.id}.{key_id}", limit=1)
        self.page_of(child)
        self.put(child)
        if not self.task.hashcode and not one.source:  # a record is then known by its address, whatever else changes
            self.task = replace(self.task, hashcode=(child.source,))
        return child

    def put(self, changed: Filter) -> None:
        self._keep({one.id: one for one in self.task.filters} | {changed.id: changed})

    def unfollow(self, child: Filter) -> None:
        if self.task.hashcode == (child.source,):  # rows without a link would all be one record
            self.task = replace(self.task, hashcode=())
        self._keep({one.id: one for one in self.task.filters if one.id != child.id})

    def _keep(self, filters: dict[str, Filter]) -> None:
        """Filters whose input is gone go too, and so do such parts of the hash."""
        names = {f"{one.id}.{key.id}" for one in filters.values() for key in one.keys}
        fed = {name: one for name, one in filters.items() if not one.source or one.source in names}
        if len(fed) < len(filters):
            return self._keep(fed)
        hashcode = self.task.hashcode if names.issuperset(self.task.hashcode) else ()
        self.task = replace(self.task, filters=tuple(filters.values()), hashcode=hashcode)
        return None

    def _addresses(self, one: Filter) -> list[str]:
        parent = self.task.filter(one.parent)
        if parent is None:
            return list(one.urls)
        records = read_records(parent, self.page_of(parent), {one.source_key})
        return list(dict.fromkeys(url for record in records if (url := record.get(one.source_key))))

    def _page(self, url: str) -> TaskPage:
        fetched = self.fetch(url)
        return TaskPage(fetched.text, fetched.url, fetched.encoding)


def _link_at(page: TaskPage, element: int) -> int:
    links = pointing.element_at(page, element).xpath("ancestor-or-self::a[@href] | descendant::a[@href]")
    if not links:
        raise UserError(_("That is not a link."))
    return pointing.numbers_of(page, links[:1])[0]


def _locator_within(holder: Element, part: Element) -> Locator:
    """By its classes if it has any, so that all like it go; else by its position."""
    if classes := [name for name in part.classes if re.fullmatch(r"[a-zA-Z][a-zA-Z_-]*", name)]:
        return Locator(css="." + ".".join(classes))
    steps: list[str] = []
    while part is not holder:
        steps.insert(0, f"*[{part.getparent().findall('*').index(part) + 1}]")
        part = part.getparent()
    return Locator(xpath="/".join([".", *steps]))


def _key_id(name: str) -> str:
    """It also names a column, where a dash or a leading digit would not do."""
    key_id = re.sub(r"\W+", "_", name.lower()).strip("_")[:40]
    return f"n{key_id}" if key_id[:1].isdigit() else key_id


def _free_id(one: Filter, as_link: bool) -> str:
    usual = "url" if as_link else "title"
    numbered = (f"field{number}" for number in range(2, len(one.keys) + 3))
    return next(name for name in (usual, *numbered) if not one.key(name))
