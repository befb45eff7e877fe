"""robots.txt as RFC 9309 has it: a missing file allows everything, and an unreachable one nothing for now."""

import asyncio
import contextlib
import re
from dataclasses import dataclass

from protego import Protego
from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, DownloadTimeoutError, IgnoreRequest
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache

from topicspider.analysis.urls import origin_of, resolve
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import Postponed, Refused, UserError
from topicspider.items import Lease
from topicspider.net.fetch_state import FetchState, Sender, state_of
from topicspider.net.responses import describe, retry_after
from topicspider.store.commit.outlinks import Outlinks
from topicspider.store.frontier.hosts import LONGEST_WAIT
from topicspider.wording.reasons import Reason

MAX_AGE = 86400
MAX_BYTES = 512 * 1024
MAX_SITEMAPS = 50
_TRIES = 2
# Webmasters paste an agent's name from their logs, with its version.
_AGENT_VERSION = re.compile(r"^([ \t]*user-agent[ \t]*:[ \t]*[a-z_-]+)/[^\r\n]*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class _Rules:
    parser: Protego
    expires: float


class Robots(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._is_obeyed = self.settings.getbool("ROBOTSTXT_OBEY")
        self._agent = self.settings["ROBOTSTXT_USER_AGENT"] or self.settings["USER_AGENT"]
        self._known: LocalCache[str, _Rules] = LocalCache(2000)
        self._loading: dict[str, asyncio.Task[_Rules]] = {}

    async def process_request(self, request: Request) -> None:
        if not self._is_obeyed or request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return
        rules = await self._rules_of(origin_of(request.url), state_of(request).lease)
        if not rules.can_fetch(request.url, self._agent):
            raise Refused(Reason("robots_txt"))
        state_of(request).crawl_delay = rules.crawl_delay(self._agent) or 0

    async def _rules_of(self, origin: str, lease: Lease | None) -> Protego:
        rules = self._known.get(origin)
        if rules is None or rules.expires < self.run.store.db.now():
            if origin not in self._loading:
                self._loading[origin] = asyncio.ensure_future(self._load(origin, lease))
                self._loading[origin].add_done_callback(lambda _: self._loading.pop(origin))
            rules = self._known[origin] = await asyncio.shield(self._loading[origin])
        return rules.parser

    async def _load(self, origin: str, lease: Lease | None) -> _Rules:
        store = self.run.store
        # Workers share what one of them read in this run, but each new run asks again.
        text = store.hosts.robots(origin, since=max(store.db.now() - MAX_AGE, self.run.started_at))
        if text is not None:
            return _Rules(Protego.parse(text), store.db.now() + MAX_AGE)
        text = await self._download(origin)
        with store.db.transaction():
            if store.hosts.robots(origin, since=0) not in (None, text):  # what it disallowed may be allowed now
                store.frontier.queue_again(store.pages.refused_at(origin))
            store.hosts.save_robots(origin, text)
        parser = Protego.parse(text)
        store.hosts.rest(origin, min(parser.crawl_delay(self._agent) or 0, LONGEST_WAIT))
        if lease and self.run.plan.follows_links:
            self._queue_sitemaps(parser, origin, lease)
        return _Rules(parser, store.db.now() + MAX_AGE)

    async def _download(self, origin: str) -> str:
        hosts = self.run.store.hosts
        try:
            response = await self._ask(origin)
        except (Refused, UserError, Postponed):
            raise
        except Exception as error:
            hosts.park(origin, describe(error))
            raise
        if response is None:
            return ""
        if _is_down(response):
            reason = Reason("robots_unreachable", status=response.status)
            hosts.rest(origin, retry_after(response))
            hosts.park(origin, reason)
            raise Postponed(reason)
        text = response.body[:MAX_BYTES].decode("utf-8-sig", "replace") if response.status < 300 else ""
        return _AGENT_VERSION.sub(r"\1", text)

    async def _ask(self, origin: str) -> Response | None:
        """The host's last answer. None if it has no usable file, as after endless redirects."""
        await self.run.resolver.check(origin)
        for tries_left in reversed(range(_TRIES)):
            meta = (
                dict.fromkeys(("dont_obey_robotstxt", "dont_retry", "allow_offsite"), True)
                | FetchState(Sender.PLUMBING).as_meta()
            )
            try:
                response = await self.crawler.engine.download_async(Request(f"{origin}/robots.txt", meta=meta))
            except (IgnoreRequest, Refused, DownloadCancelledError):
                return None
            except Exception as error:
                if not tries_left or isinstance(error, DownloadTimeoutError | UserError | Postponed):
                    raise
                await asyncio.sleep(1)
                continue
            if not tries_left or not _is_down(response) or retry_after(response) > LONGEST_WAIT:
                return response
            self.run.store.hosts.rest(origin, max(retry_after(response), 1))
        return None

    def _queue_sitemaps(self, parser: Protego, origin: str, lease: Lease) -> None:
        sitemaps = []
        for address in list(parser.sitemaps)[:MAX_SITEMAPS]:
            with contextlib.suppress(ValueError):
                sitemaps.append(resolve(address, f"{origin}/"))
        Outlinks(self.run.store, self.run.scope).queue_sitemaps(filter(None, sitemaps), lease.depth + 1, lease.url_id)


def _is_down(response: Response) -> bool:
    return response.status >= 500 or response.status == 429
