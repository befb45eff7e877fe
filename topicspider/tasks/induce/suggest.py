"""Studies a list page and a few of the pages that it leads to, and writes a task that collects them."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Protocol
from urllib.parse import unquote

from topicspider.analysis.html.limits import Unreadable, check_limits
from topicspider.analysis.urls import host_of, origin_of
from topicspider.analysis.urls.robots import RobotsRules
from topicspider.errors import UserError
from topicspider.tasks.induce.elements import HEADINGS, Element, text_of
from topicspider.tasks.induce.identifying import with_identity
from topicspider.tasks.induce.measures import PageMeasures
from topicspider.tasks.induce.paging import find_next_link, selectors_for_next
from topicspider.tasks.induce.row_keys import Column, find_cells, find_parts
from topicspider.tasks.induce.rows import find_rows, sample_of
from topicspider.tasks.induce.selectors import select, selector_for_all, selector_within
from topicspider.tasks.run.filters import next_address, read_records
from topicspider.tasks.run.page import TaskPage
from topicspider.tasks.spec.model import Filter, Key, Locator, Paging, Task, TaskDatabase
from topicspider.tasks.spec.tables import check_table_name
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason

DETAILS_STUDIED = 4
PAGES_TO_READ = 5  # a first run should not walk through a site's whole archive
Sample = tuple[TaskPage, str]  # a page, and the title that the list gave it

_FIELDS = {"body": "text", "author": "author", "source": "source", "date": "published"}


class FetchedPage(Protocol):
    @property
    def url(self) -> str: ...

    @property
    def text(self) -> str: ...


Fetch = Callable[[str], FetchedPage]


def suggest_task(url: str, fetch: Fetch) -> Task:
    """`fetch` raises UserError for a page that it cannot get, which is fatal for the list page alone."""
    page = _page(url, fetch)
    fetch = _obeying_robots(fetch)
    list_filter = _with_paging(suggest_list(page), page, fetch)
    records = read_records(list_filter, page)
    name = _name_for(page.url)
    if not any(key.format == "address" for key in list_filter.keys):
        # Dates such as "2 days ago" and prices change while the record stays the same.
        lasting = tuple(f"list.{key.id}" for key in list_filter.keys if key.id not in ("date", "price"))
        has_words = list_filter.key("title") or list_filter.key("body")
        return (
            Task(name, (list_filter,), hashcode=lasting)
            if has_words
            else with_identity(Task(name, (list_filter,)), page)
        )
    titles = {record["url"]: record.get("title") or "" for record in records if record["url"]}
    addresses = list(titles)[:: max(1, len(titles) // DETAILS_STUDIED)][:DETAILS_STUDIED]
    samples = [(found, titles[address]) for address in addresses if (found := _try_page(address, fetch))]
    detail = Filter("detail", detail_keys(samples), source="list.url", limit=1)
    return Task(name, (list_filter, detail), hashcode=("list.url",))


def suggest_list(page: TaskPage) -> Filter:
    """The filter that reads the page's rows."""
    measures = PageMeasures(page)
    rows = find_rows(measures)
    if page.asks_for_login:
        raise UserError(Message("cannot study {url}: {cause}", url=page.url, cause=Reason("login_needed")))
    if not rows:
        raise UserError(
            Message(
                "{url} has no repeated rows: give a page that lists things, and needs no script to do so", url=page.url
            )
        )
    parts = find_parts(rows, measures)
    keys = [_key(name, column) for name, column in parts.items()]
    if "url" not in parts and "author" not in parts and (cells := find_cells(rows)):
        keys = [Key(name, Locator(css=f"td:nth-of-type({number})"), default="") for name, number in cells.items()]
    elif parts.keys().isdisjoint(("url", "title", "body")):
        keys.insert(0, Key("body", Locator(xpath=".")))
    keys[0] = replace(keys[0], default=None)
    return Filter("list", tuple(keys), urls=(page.url,), row=Locator(css=selector_for_all(rows)))


def with_database(task: Task, url: str, table: str = "records") -> Task:
    """The task, publishing each record as a row of `table`, which is made if need be."""
    check_table_name(table)
    return replace(task, database=TaskDatabase(url, table=table))


def _name_for(url: str) -> str:
    """Different for each list of a site, since a task's id also names its crawl."""
    address = host_of(url).removeprefix("www.") + unquote(url[len(origin_of(url)) :])
    name = re.sub(r"\W+", "-", re.sub(r"(index)?\.(s?html?|php|aspx?|jsp)\b", "", address.lower())).strip("-")
    return name if len(name.encode()) <= 50 else f"{name[:15]}-{hashlib.sha256(url.encode()).hexdigest()[:6]}"


def _obeying_robots(fetch: Fetch) -> Fetch:
    """The user named the list page, but it is we who follow its links."""

    @cache
    def rules_of(origin: str) -> RobotsRules:
        robots = _try_page(f"{origin}/robots.txt", fetch)
        return RobotsRules(robots.html if robots else "", "topicspider")

    def polite_fetch(url: str) -> FetchedPage:
        if not rules_of(origin_of(url)).allows(url):
            raise UserError(Message("robots.txt forbids {url}", url=url))
        return fetch(url)

    return polite_fetch


def _key(name: str, column: Column) -> Key:
    selector = selector_within([(row, column[row]) for row in sample_of(list(column))])
    if name == "url":
        return Key(name, Locator(css=selector), format="address")
    if name == "date" and all(element.get("datetime") for element in column.values()):
        selector += "::attr(datetime)"
    return Key(name, Locator(css=selector), default="")


def _with_paging(list_filter: Filter, page: TaskPage, fetch: Fetch) -> Filter:
    """Believes a next-page link unless its page has no new rows, and prefers a selector that works there too."""
    assert list_filter.row
    records = read_records(list_filter, page)
    rows = select(page.selector.root, list_filter.row.css)
    link = find_next_link(PageMeasures(page), rows, {url for record in records if (url := record.get("url"))})
    if link is None:
        return list_filter
    locators = [Locator(css=selector) for selector in selectors_for_next(link)]
    address = next_address(locators[0], page)
    if second := address and _try_page(address, fetch):
        if all(record in records for record in read_records(list_filter, second)):
            return list_filter
        locators.sort(key=lambda locator: next_address(locator, second) in (None, page.url))
    return replace(list_filter, paging=Paging(locators[0], PAGES_TO_READ))


def _page(url: str, fetch: Fetch) -> TaskPage:
    fetched = fetch(url)
    html = getattr(fetched, "text", None)  # Scrapy's responses have none if they are binary
    if html is None:
        raise UserError(Message("{url} is not a web page", url=url))
    try:
        check_limits(html)
    except Unreadable as error:
        raise UserError(Message("cannot study {url}: {cause}", url=url, cause=error)) from None
    return TaskPage(html, fetched.url, getattr(fetched, "encoding", None) or "utf-8")


def _try_page(url: str, fetch: Fetch) -> TaskPage | None:
    try:
        return _page(url, fetch)
    except UserError:
        return None


def detail_keys(samples: Sequence[Sample]) -> tuple[Key, ...]:
    """Automatic fields outlast a redesign, so a selector is written only where the samples show a need.

    Each key has a default, since a page without an author is still worth publishing.
    """
    keys = [Key("title", _title_locator(samples), default="")]
    keys += [Key(name, Locator(field=field), default="") for name, field in _FIELDS.items()]
    return tuple(keys)


def _title_locator(samples: Sequence[Sample]) -> Locator:
    """Some sites give all their pages one title, and name the article only in the text."""
    disagreeing = [page for page, listed in samples if listed and not _agree(page.fields.title or "", listed)]
    if len(disagreeing) > len(samples) / 2:
        pairs = [(page.selector.root, _holder_of(listed, page)) for page, listed in samples]
        if len(pairs) > 1 and all(holder is not None for _, holder in pairs):
            return Locator(css=selector_within(pairs))
    return Locator(field="title")


def _agree(title: str, listed: str) -> bool:
    title, listed = (" ".join(text.casefold().split()).rstrip(".…") for text in (title, listed))
    return bool(title) and (listed in title or title in listed)


def _holder_of(title: str, page: TaskPage) -> Element | None:
    """The element that says just `title`: a heading if possible, and never a link, as in a list of other articles."""
    if not (words := title.split()):
        return None
    near = page.selector.root.xpath("//body//*[text()[contains(., $start)]][not(ancestor-or-self::a)]", start=words[0])
    holders = [element for element in near if text_of(element) == " ".join(words)]
    return min(holders, key=lambda element: element.tag not in HEADINGS, default=None)
