"""Tells a page from a wall: a browser check, consent page, maintenance notice, login form or soft 404.

If many addresses of a host give one answer, a page that was well before is asked for again: the witness. If that gives
the same answer, the host is left for the next run. Nothing is done to get round a wall.
"""

import logging
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy import Request

from topicspider.analysis.html.document import Unreadable
from topicspider.analysis.html.notices import has_challenge
from topicspider.analysis.reading import Reading
from topicspider.analysis.urls import origin_of
from topicspider.engine.answers import MANY, Answer, Echo, Fetch, HostAnswers, answer_of, page_answer
from topicspider.engine.component import Component
from topicspider.engine.replies import read_response
from topicspider.engine.run import Run
from topicspider.items import FAILED, SKIPPED, Lease, LeaseKind, PageItem, Receipt, RetryableFailure
from topicspider.store import Store
from topicspider.store.commit.outcome import Outcome, Write
from topicspider.wording.reasons import Reason

logger = logging.getLogger("topicspider")

LONGEST_WALL = 7 * 86400  # an answer that lasts longer is the site's own
_MOST_HOSTS = 5000
_SETTLED = {"soft_404": FAILED, "asks_for_login": SKIPPED}  # notices that another run would get too


class WallPipeline(Component):
    is_in_trials = False

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._hosts: dict[int, HostAnswers] = {}  # the longest unused first
        self._writes: dict[int, Write] = {}  # by the token of the lease whose commit takes them along
        run.deciders.append(self._add_write)

    def open_spider(self) -> None:
        self._known = self.run.store.walls.known()

    async def process_item(self, item: Any) -> Any:
        lease = item.visit.lease if isinstance(item, PageItem) else None
        is_page = lease and lease.kind in (LeaseKind.PAGE, LeaseKind.SOURCE) and lease.url.startswith("http")
        if lease and is_page and (answer := answer_of(item)):
            host = self._host(lease.host_id)
            async with host.lock:
                with self.run.handle_store_errors():
                    await self._judge(item, lease, answer, host)
        return item

    async def _judge(self, item: PageItem, lease: Lease, answer: Answer, host: HostAnswers) -> None:
        origin = origin_of(lease.url)
        fetch, known = self._fetch(item, lease), self._known.get((origin, answer.key))
        echo = host.add(answer, fetch)
        if answer.is_page:
            is_odd = host.is_odd(item)
            item.visit.may_be_wall = bool(is_odd or answer.notice or echo.count > 1 or fetch.is_replaced)
        has_lasted = known and self.run.store.db.now() - known.since > LONGEST_WALL
        if not echo.is_wall and not has_lasted and (known or host.is_suspect(echo)):
            witness = known.witness if known else self._witness(host, echo, lease)
            is_passing = answer.notice not in (None, *_SETTLED)
            echo.is_wall = await self._gives(witness, answer, lease.url) if witness else is_passing
            if witness and echo.is_wall:
                self.run.store.walls.remember(origin, answer.key, witness)
            elif not echo.is_wall:
                self.run.store.walls.forget(origin, answer.key)
                self._known.pop((origin, answer.key), None)
                echo.clear()
        if echo.is_wall or (answer.notice and (echo.count > 1 or fetch.is_replaced or _is_plain_check(item, answer))):
            self._reject(item, lease, echo)

    def _reject(self, item: PageItem, lease: Lease, echo: Echo) -> None:
        notice = echo.answer.notice
        reason, is_owed = Reason(notice or "wall"), echo.is_wall or notice not in _SETTLED
        verdict = FAILED if is_owed else _SETTLED[reason.code]
        item.decide(verdict, reason).forget_content().same_as = None
        visit = item.visit
        visit.etag = visit.last_modified = None
        if is_owed:
            visit.failure = RetryableFailure(retries=0, blames_host=False)
            visit.links, visit.urgent_links, visit.sitemaps = [], [], []
        # A site may answer with a real page, such as its front page, which has then led to the others.
        spared = set() if notice or not echo.answer.is_page else {fetch.lease.parent for fetch in echo.fetches}
        earlier = [one for one in echo.fetches if one.lease.url not in (*spared, lease.url)]
        if echo.is_wall:
            echo.fetches = []
        else:
            earlier = [one for one in earlier if one.lease.url_id not in echo.rejected]
            echo.rejected = {one.lease.url_id for one in echo.fetches}
        parks = echo.is_wall and echo.count >= MANY
        self._writes[lease.token] = partial(
            _take_back, earlier, is_owed, origin_of(lease.url) if parks else None, reason
        )

    def _fetch(self, item: PageItem, lease: Lease) -> Fetch:
        if not lease.is_revisit:
            return Fetch(lease, None, False)
        before, reading = self.run.store.walls.copy(lease.url_id), item.visit.reading
        is_replaced = bool(reading and before.digest != reading.fingerprint.digest and before.title != item.title)
        return Fetch(lease, before, is_replaced)

    def _witness(self, host: HostAnswers, echo: Echo, lease: Lease) -> str | None:
        """A whole section may have been removed, so that only a seed can show that "not found" is a wall."""
        recent = None if echo.answer.is_not_found else host.witness(echo.answer)
        was_a_page = next((fetch.lease.url for fetch in echo.fetches if fetch.is_replaced), None)
        return recent or self._stored_witness(echo, lease) or was_a_page

    def _stored_witness(self, echo: Echo, lease: Lease) -> str | None:
        """A page that has always given this answer proves nothing: a site's pages may differ only in a number."""
        store, answer = self.run.store, echo.answer
        unfit = [fetch.lease.url_id for fetch in echo.fetches]
        for _ in range(MANY):
            url = store.walls.witness(lease.host_id, unfit, wants_seed=answer.is_not_found)
            if not url or not answer.is_page or not (row := store.frontier.find(url)):
                return url
            saved = store.pages.content(row.id)
            with suppress(Unreadable):
                if saved and not answer.resembles(page_answer(url, Reading(saved.body, saved.encoding, lease.url))):
                    return url
            unfit.append(row.id)
        return None

    async def _gives(self, url: str, answer: Answer, suspect_url: str) -> bool:
        given = await self._ask(url, suspect_url)
        if not given or given.key != answer.key:
            return False
        if given.target and self.run.scope.covers(given.target) and not self.run.scope.objection(given.target, False):
            behind = await self._ask(given.target, suspect_url)
            return not (behind and behind.target)  # a gate that hands out a cookie sends its visitors back
        return True

    async def _ask(self, url: str, suspect_url: str) -> Answer | None:
        """A page is read as if it stood at `suspect_url`, as the choice of its main text depends on its address."""
        request = Request(url, meta={"dont_redirect": True, "dont_retry": True, "dont_cache": True}, dont_filter=True)
        try:
            item = read_response(await self.crawler.engine.download_async(request), self.settings)
            answer, reading = answer_of(item), item.visit.reading
            if answer and answer.is_page and reading:
                return page_answer(url, Reading(reading.source, reading.encoding, suspect_url))
            return answer
        except Exception as error:  # whatever went wrong, it is not the wall's answer
            logger.debug("Cannot ask %s whether its host is well: %r", url, error)
            return None

    def _host(self, host_id: int) -> HostAnswers:
        host = self._hosts.pop(host_id) if host_id in self._hosts else HostAnswers()
        self._hosts[host_id] = host
        if len(self._hosts) > _MOST_HOSTS:
            del self._hosts[next(iter(self._hosts))]
        return host

    def _add_write(self, item: PageItem, outcome: Outcome) -> Outcome:
        write = self._writes.pop(outcome.lease.token, None) if outcome.lease else None
        return outcome.with_write(write) if write else outcome


def _is_plain_check(item: PageItem, answer: Answer) -> bool:
    """A page with a check's title and a challenge in it needs no second address: it may be the only seed."""
    return answer.notice == "browser_check" and has_challenge(item.visit.content)


def _take_back(
    fetches: list[Fetch], is_owed: bool, closed_origin: str | None, reason: Reason, store: Store, receipt: Receipt
) -> None:
    for fetch in fetches:
        store.walls.take_back(fetch.lease.url_id, fetch.before, _SETTLED.get(reason.code, FAILED), reason, is_owed)
    if is_owed:
        store.walls.put_last([receipt.url_id, *(fetch.lease.url_id for fetch in fetches)])
    if closed_origin:
        store.hosts.park(closed_origin, reason)
