"""A task's rules while someone makes them by pointing."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urldefrag

from topicspider.console.language import _
from topicspider.errors import UserError
from topicspider.fetch import WebPage
from topicspider.tasks.induce import pointing
from topicspider.tasks.induce.elements import Element
from topicspider.tasks.induce.selectors import select
from topicspider.tasks.induce.suggest import PAGES_TO_READ, detail_keys
from topicspider.tasks.run.filters import Values, next_address, read_records, read_rows, whole_page
from topicspider.tasks.run.matches import Match, find_all
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter, Key, Locator, Paging, Task
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason

_SAMPLES = 3
_MOST_UNDONE = 100
_DATETIME = "::attr(datetime)"
_SHORTEST_PASSAGE = 40


class LoginNeeded(UserError):
    def __init__(self, url: str, form_url: str) -> None:
        super().__init__(Message("cannot study {url}: {cause}", url=url, cause=Reason("login_needed")))
        self.form_url = form_url


@dataclass
class Draft:
    id: str
    task: Task
    fetch: Callable[[Sequence[str]], WebPage]  # gives the first; the others will be wanted next
    saved: Task | None = None  # as it was, if it is being edited
    name: str = ""  # as typed
    earlier: list[Task] = field(default_factory=list)  # what each change replaced, latest last
    _pages: dict[str, TaskPage] = field(default_factory=dict)

    def remember(self, before: Task) -> None:
        if before != self.task:
            self.earlier = [*self.earlier, before][-_MOST_UNDONE:]

    def undo(self) -> None:
        if not self.earlier:
            raise UserError(Message("there is nothing to undo"))
        self.task = self.earlier.pop()

    def page_of(self, one: Filter) -> TaskPage:
        addresses = self._addresses(one)
        if not addresses:
            raise UserError(_("No row has a link to follow."))
        return self._page(*addresses[: _SAMPLES if one.source else 1])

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
        found["missed"] = [Match(row) for rows in (self.left_out(one), *self.missed(one).values()) for row in rows]
        return {
            kind: pointing.numbers_of(page, [match.node for match in matches if match.node is not None])
            for kind, matches in found.items()
        }

    def missed(self, one: Filter) -> dict[str, list[Element]]:
        """For each key, the rows in which it finds nothing."""
        page = self.page_of(one)
        rows = find_all(one.row, whole_page(page), page) if one.row else []
        keys = [key for key in one.keys if not key.locator.field]
        return {key.id: [row.node for row in rows if not find_all(key.locator, row, page)] for key in keys}

    def left_out(self, one: Filter) -> list[Element]:
        """What looks like a row, and is none."""
        return pointing.rows_left_out(self.page_of(one), one.row.css) if one.row and one.row.css else []

    def body_parts(self, one: Filter) -> list[str]:
        """The keys that hold only a passage of the page's article."""
        page, keys = self.page_of(one), [key.id for key in one.keys if key.locator.css and key.format == "text"]
        records = read_records(one, page) if keys and not one.row else []
        body = "".join((page.fields.text or "").split()) if records else ""
        passages = {key: "".join((records[0][key] or "").split()) for key in keys if records}
        return [
            key
            for key, text in passages.items()
            if _SHORTEST_PASSAGE <= len(text) < 0.9 * len(body) and text[:_SHORTEST_PASSAGE] in body
        ]

    def take_body(self, one: Filter, key: Key) -> None:
        self._put_key(one, replace(key, locator=Locator(field="text"), crops=()))

    def next_page(self, one: Filter, page: TaskPage) -> str | None:
        return next_address(one.paging.next, page) if one.paging else None

    def pick_rows(self, one: Filter, element: int) -> None:
        """A row that was left out joins the others. The keys stay; those that now find nothing show that."""
        page = self.page_of(one)
        clicked = pointing.element_at(page, element)
        if one.row and {clicked, *clicked.iterancestors()}.intersection(self.left_out(one)):
            row = Locator(css=pointing.widened_rows(page, one.row.css, element))
        else:
            row = Locator(css=pointing.selector_for_rows(page, element))
        if row != one.row:
            self.put(replace(one, row=row, limit=None))

    def pick_key(self, one: Filter, element: int, name: str, as_link: bool) -> None:
        """The first click in a list also finds its rows. A second example of a key widens it."""
        page, key_id = self.page_of(one), _key_id(name)
        if not one.row and not one.keys and not one.source:
            with suppress(UserError):
                one = replace(one, row=Locator(css=pointing.selector_for_rows(page, element)))
        if as_link:
            element = _link_at(page, element)
        clicked, rows = pointing.element_at(page, element), one.row.css if one.row else ""
        if rows and (key := self._key_to_widen(one, clicked, key_id, as_link)):
            self._widen(one, key, element)
            return
        css = pointing.selector_for_key(page, rows, element) if rows else pointing.selector_for_one(page, element)
        scopes = select(page.selector.root, rows) if rows else [page.selector.root]
        parts = [part for scope in scopes for part in select(scope, css)[:1]]
        if not as_link and parts and all(part.tag == "time" and part.get("datetime") for part in parts):
            css += _DATETIME
        key_id = key_id or _free_id(one, as_link)
        default = "" if one.keys and one.keys[0].id != key_id else None  # a row without its first key is no record
        self._put_key(one, Key(key_id, Locator(css=css), "address" if as_link else "text", default))

    def _key_to_widen(self, one: Filter, clicked: Element, key_id: str, as_link: bool) -> Key | None:
        """The named key or else the latest, if it finds nothing in the clicked row."""
        assert one.row
        key = one.key(key_id) if key_id else next(reversed(one.keys), None)
        if not key or not key.locator.css or (key.format == "address") != as_link:
            return None
        around = {clicked, *clicked.iterancestors()}
        if around.isdisjoint(select(self.page_of(one).selector.root, one.row.css)):
            return key if key_id or around.intersection(self.left_out(one)) else None
        return key if around.intersection(self.missed(one)[key.id]) else None

    def _widen(self, one: Filter, key: Key, element: int) -> None:
        assert one.row
        page, rows = self.page_of(one), one.row.css
        clicked = pointing.element_at(page, element)
        if {clicked, *clicked.iterancestors()}.isdisjoint(select(page.selector.root, rows)):
            rows = pointing.widened_rows(page, rows, element)
        css = pointing.widened_key(page, rows, key.locator.css.replace(_DATETIME, ""), element)
        if _DATETIME in key.locator.css:
            own = pointing.selector_for_key(page, rows, element)
            css = f"{key.locator.css}, {own}{_DATETIME if clicked.get('datetime') else ''}"
        # A link's text and its address are one part of the row.
        keys = (
            replace(other, locator=Locator(css=css)) if other.locator == key.locator else other for other in one.keys
        )
        self.put(replace(one, row=Locator(css=rows), keys=tuple(keys)))

    def _put_key(self, one: Filter, key: Key) -> None:
        self.put(replace(one, keys=tuple(({old.id: old for old in one.keys} | {key.id: key}).values())))

    def pick_cut(self, one: Filter, element: int) -> None:
        """Leaves a part out of the collected value that holds it."""
        page = self.page_of(one)
        clicked = pointing.element_at(page, element)
        scopes = find_all(one.row, whole_page(page), page) if one.row else [whole_page(page)]
        for key in (key for key in one.keys if key.format != "address" and not key.locator.field):
            nodes = {match.node for scope in scopes for match in find_all(key.locator, scope, page)}
            holder = next((around for around in clicked.iterancestors() if around in nodes), None)
            if holder is not None:
                self._put_key(one, replace(key, crops=(*key.crops, _locator_within(holder, clicked))))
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
        return child

    def put(self, changed: Filter) -> None:
        self._keep({one.id: one for one in self.task.filters} | {changed.id: changed})

    def unfollow(self, child: Filter) -> None:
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
        return list(dict.fromkeys(urldefrag(url).url for record in records if (url := record.get(one.source_key))))

    def _page(self, url: str, *next_urls: str) -> TaskPage:
        if url not in self._pages:
            fetched = self.fetch([url, *next_urls])
            page = TaskPage(fetched.text, fetched.url, fetched.encoding)
            if page.asks_for_login:
                raise LoginNeeded(url, page.url)
            self._pages[url] = page
        return self._pages[url]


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
