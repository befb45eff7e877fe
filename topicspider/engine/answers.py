"""Notices when several addresses of a host give one and the same answer."""

import asyncio
import re
from collections import deque
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import unquote

from topicspider.analysis.html.notices import gist, notice_kind
from topicspider.analysis.reading import Reading
from topicspider.analysis.urls import origin_of
from topicspider.items import REDIRECT, Lease, PageItem
from topicspider.store.pages.walls import PageCopy

MANY = 5  # of a host's latest answers
_LATEST = 12
_MENU_LINKS = 12
_NOT_FOUND = ("404", "410")
_MOST_BETWEEN_CHECKS = 50
_LONGEST_VARYING_WALL = 12_000  # characters; a longer text is compared as it is
_WORD_WITH_DIGIT = re.compile(r"(?<![0-9a-z._-])(?=[a-z._-]*+\d)[0-9a-z._-]{5,}")
_REFERENCE = re.compile(r"(?=[a-z]{0,4}\d)[0-9a-z]{5}", re.IGNORECASE)  # longer than a year or a usual figure
_LONGEST_COUNTING_WALL = 600  # characters
_MOST_COUNTS = 4  # such as a place, a total and a time; more are a table of figures
_COUNT = re.compile(r"\d+(?:[.,:]\d+)*(?:st|nd|rd|th)?")
_QUEUE = re.compile(r"queue|in line|waiting|warteschlange|attente|espera|очеред|排队|排隊|待機|順番")


class Answer(NamedTuple):
    """A reply, reduced to what is equal wherever a wall gives it."""

    key: str
    notice: str | None = None  # the code of the reason that its wording suggests
    target: str | None = None  # of a redirect
    is_page: bool = False
    words: frozenset[str] = frozenset()  # of a short text whose numbers are left out of the key

    def resembles(self, other: "Answer") -> bool:
        """Whether they are the same, or one form with figures in it that has been reworded a little."""
        return self.key == other.key or 2 * len(self.words & other.words) > len(self.words | other.words)

    @property
    def is_not_found(self) -> bool:
        return self.key in _NOT_FOUND or self.notice == "soft_404"


def answer_of(item: PageItem) -> Answer | None:
    """None for what no wall answers, or what is tried again anyway."""
    visit, reading = item.visit, item.visit.reading
    if visit.failure or visit.is_unchanged or not visit.status:
        return None
    if visit.is_permanent:  # a move to another host or to the front page means what it says
        origin, new = origin_of(item.url), item.same_as or ""
        return Answer(f"to {new}", target=new) if origin_of(new) == origin and new != f"{origin}/" else None
    if target := item.same_as if item.verdict == REDIRECT else reading and reading.outline.redirect:
        return Answer(f"to {_place(target, item.url)}", target=target)
    if visit.status >= 400:
        return Answer(str(visit.status))
    if reading:
        return page_answer(item.url, reading)
    is_short_data = (
        0 < len(visit.content) <= _LONGEST_COUNTING_WALL and not visit.is_sitemap
    )  # such as an error in JSON
    return Answer(blake2b(visit.content, digest_size=12).hexdigest()) if is_short_data else None


def page_answer(url: str, reading: Reading) -> Answer:
    title, text = reading.content.title, reading.content.body.text
    notice = notice_kind(url, title, text, reading.source)
    words: frozenset[str] = frozenset()
    if len(text) > _LONGEST_VARYING_WALL:
        said = f"{title} {reading.fingerprint.digest}"
    else:  # whether the headline is part of the text may depend on the address
        said = gist(url, title, text.removeprefix(f"{title}\n"), bool(notice))
        said = _WORD_WITH_DIGIT.sub(lambda word: "" if _REFERENCE.search(word[0]) else word[0], said)
        heading, _, rest = said.partition("\n")
        if len(rest) <= _LONGEST_COUNTING_WALL and len(_COUNT.findall(rest)) <= _MOST_COUNTS:
            # A number in a title mostly names the page.
            said = f"{_COUNT.sub('', heading) if _QUEUE.search(heading) else heading} {_COUNT.sub('', rest)}"
            words = frozenset(said.split()) if _COUNT.search(rest) else words
        said = " ".join(said.split())
    return Answer(blake2b(said.encode(errors="replace"), digest_size=12).hexdigest(), notice, is_page=True, words=words)


def _place(target: str, url: str) -> str:
    """Where a redirect leads, without the way back and without reference numbers."""
    address, _, query = target.partition("?")
    if url[len(origin_of(url)) :] in unquote(query):
        return address
    pairs = (part.partition("=") for part in query.split("&"))
    return address + "".join(f" {name}" if _REFERENCE.search(value) else f" {name}={value}" for name, _, value in pairs)


class Fetch(NamedTuple):
    lease: Lease
    before: PageCopy | None  # if it gave a page on an earlier visit
    is_replaced: bool  # and that had another title


@dataclass
class Echo:
    """The fetches that got one answer."""

    answer: Answer
    fetches: list[Fetch] = field(default_factory=list)  # since the host was last found well, or walled
    rejected: set[int] = field(default_factory=set)  # the URLs among them that are no longer stored as pages
    count: int = 0
    next_check: int = 0  # at this count
    is_wall: bool = False

    def clear(self) -> None:
        """The host is well, and these addresses simply have this answer."""
        self.fetches, self.rejected = [], set()
        self.next_check = self.count + min(3 * self.count, _MOST_BETWEEN_CHECKS)


class HostAnswers:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()  # held while a witness is asked
        self._latest: deque[str] = deque(maxlen=_LATEST)
        self._echoes: dict[str, Echo] = {}
        self._witnesses: deque[tuple[str, str]] = deque(maxlen=3)
        self._menu: set[int] = set()  # hashes of the first links of the last page that had any

    def add(self, answer: Answer, fetch: Fetch) -> Echo:
        self._latest.append(answer.key)
        if len(self._echoes) > 2 * _LATEST:
            lasting = [
                key for key, echo in self._echoes.items() if echo.answer.notice or echo.next_check or echo.is_wall
            ]
            self._echoes = {
                key: self._echoes[key] for key in {*lasting[-_LATEST // 2 :], *self._latest} & {*self._echoes}
            }
        echo = self._echoes.setdefault(answer.key, Echo(answer))
        if all(other.lease.url_id != fetch.lease.url_id for other in echo.fetches):
            echo.count += 1
            echo.fetches = [*echo.fetches[-_MOST_BETWEEN_CHECKS:], fetch]
        if echo.count == 1 and answer.is_page and not answer.notice and not fetch.lease.hops and not fetch.is_replaced:
            self._witnesses.append((answer.key, fetch.lease.url))
        return echo

    def is_suspect(self, echo: Echo) -> bool:
        """Dead links come in runs, so it takes more of them, unless they were pages."""
        were_pages = [fetch for fetch in echo.fetches if fetch.before]
        many = _LATEST if echo.answer.is_not_found and len(were_pages) < MANY else MANY
        replaced = {fetch.before.digest for fetch in were_pages if fetch.before and fetch.is_replaced}
        is_many = min(echo.count, self._latest.count(echo.answer.key)) >= many
        return echo.count >= echo.next_check and (is_many or len(replaced) > 1)

    def is_odd(self, item: PageItem) -> bool:
        """Whether a page looks as most walls do: it is short, or lacks the links that the host's pages had."""
        links, before = [hash(link.url) for link in item.visit.links], self._menu
        self._menu = set(links[:_MENU_LINKS]) or before
        return len(item.text or "") <= _LONGEST_COUNTING_WALL or not links or bool(before and before.isdisjoint(links))

    def witness(self, answer: Answer) -> str | None:
        """The page that last gave an answer of its own."""
        return next((url for key, url in reversed(self._witnesses) if key != answer.key), None)
