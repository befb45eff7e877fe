"""robots.txt as RFC 9309 has it: a missing file allows everything, and an unreachable one nothing for now."""

import asyncio
import contextlib
import io
from dataclasses import dataclass

from scrapy import Request, signals
from scrapy.exceptions import DownloadTimeoutError, IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.utils.datatypes import LocalCache
from urllib3 import HTTPResponse

from topicspider.analysis.urls import origin_of, resolve
from topicspider.analysis.urls.robots import MAX_BYTES, RobotsRules, robots_text
from topicspider.engine.component import Component
from topicspider.engine.places import OVERDUE
from topicspider.engine.run import Run
from topicspider.errors import Postponed, Refused, UserError
from topicspider.items import Lease
from topicspider.net.fetch_state import FetchState, Sender, state_of
from topicspider.net.responses import describe, header, retry_after
from topicspider.store.commit.outlinks import Outlinks
from topicspider.store.frontier.hosts import LONGEST_WAIT, is_unanswered
from topicspider.wording.reasons import Reason

MAX_AGE = 86400
MAX_SITEMAPS = 50
_TRIES = 2
_PROGRESS = "topicspider_robots"
_ENCODING = "X-Topicspider-Content-Encoding"


@dataclass(frozen=True)
class _Rules:
    parser: RobotsRules
    expires: float


@dataclass
class _Progress:
    """Of a request for robots.txt, and shared with its redirects."""

    bytes_read: int | None = None  # until a reply begins


class Robots(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._is_obeyed = self.settings.getbool("ROBOTSTXT_OBEY")
        self._agent = self.settings["ROBOTSTXT_USER_AGENT"] or self.settings["USER_AGENT"]
        self._known: LocalCache[str, _Rules] = LocalCache(2000)
        self._loading: dict[str, asyncio.Task[_Rules]] = {}
        self.crawler.signals.connect(_begin_reading, signals.headers_received)
        self.crawler.signals.connect(_stop_at_limit, signals.bytes_received)
        self.crawler.signals.connect(_leave_compressed, signals.response_downloaded)

    async def process_request(self, request: Request) -> None:
        if not self._is_obeyed or request.meta.get("dont_obey_robotstxt") or not request.url.startswith("http"):
            return
        rules = await self._rules_of(origin_of(request.url), request)
        if not rules.allows(request.url):
            raise Refused(Reason("robots_txt"))
        state_of(request).crawl_delay = rules.crawl_delay

    async def _rules_of(self, origin: str, page: Request) -> RobotsRules:
        rules = self._known.get(origin)
        if rules is None or rules.expires < self.run.store.db.now():
            if origin not in self._loading:
                self._loading[origin] = asyncio.ensure_future(self._load(origin, page))
                self._loading[origin].add_done_callback(lambda _: self._loading.pop(origin))
            rules = self._known[origin] = await self._wait_for(self._loading[origin], state_of(page).lease)
        return rules.parser

    async def _wait_for(self, loading: asyncio.Task[_Rules], lease: Lease | None) -> _Rules:
        """A host that keeps us waiting may never answer, so meanwhile its page is not kept from others."""
        if lease and not (await asyncio.wait([loading], timeout=OVERDUE))[0]:
            self.run.budget.set_aside(lease)
            self.run.store.hosts.note_silence(origin_of(lease.url))
        rules = await asyncio.shield(loading)
        if lease and not self.run.budget.take_up(lease):
            raise Postponed("no page is left for it")
        return rules

    async def _load(self, origin: str, page: Request) -> _Rules:
        store = self.run.store
        # Workers share what one of them read in this run, but each new run asks again.
        text = store.hosts.robots(origin, since=max(store.db.now() - MAX_AGE, self.run.started_at))
        if text is not None:
            return _Rules(RobotsRules(text, self._agent), store.db.now() + MAX_AGE)
        text = await self._download(origin, page)
        has_changed = store.hosts.robots(origin, since=0) not in (None, text)
        with store.db.transaction(exclusive=has_changed):
            if has_changed:  # what it disallowed may be allowed now
                store.frontier.queue_again(store.pages.refused_at(origin))
            store.hosts.save_robots(origin, text)
        parser = RobotsRules(text, self._agent)
        if parser.crawl_delay:
            store.hosts.rest(origin, min(parser.crawl_delay, LONGEST_WAIT))
        if (lease := state_of(page).lease) and self.run.plan.follows_links:
            self._queue_sitemaps(parser, origin, lease)
        return _Rules(parser, store.db.now() + MAX_AGE)

    async def _download(self, origin: str, page: Request) -> str:
        hosts = self.run.store.hosts
        try:
            response = await self._ask(origin, page)
            text = _text_of(response) if response and response.status < 300 else ""
        except (Refused, UserError, Postponed):
            raise
        except Exception as error:
            hosts.park(origin, reason := describe(error))
            if is_unanswered(reason):
                hosts.note_silence(origin)
            raise
        if response and _is_down(response):
            reason = Reason("robots_unreachable", status=response.status)
            hosts.rest(origin, retry_after(response))
            hosts.park(origin, reason)
            raise Postponed(reason)
        return text

    async def _ask(self, origin: str, page: Request) -> Response | None:
        """The host's last answer. None if it has no usable file, as after endless redirects."""
        for tries_left in reversed(range(_TRIES)):
            request = _request_for(origin, page)
            try:
                response = await self.crawler.engine.download_async(request)
            except IgnoreRequest:
                return None
            except Refused:
                if request.meta[_PROGRESS].bytes_read is None:  # the host itself is refused, not where it redirects to
                    raise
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

    def _queue_sitemaps(self, parser: RobotsRules, origin: str, lease: Lease) -> None:
        sitemaps = []
        for address in parser.sitemaps[:MAX_SITEMAPS]:
            with contextlib.suppress(ValueError):
                sitemaps.append(resolve(address, f"{origin}/"))
        Outlinks(self.run.store, self.run.scope).queue_sitemaps(filter(None, sitemaps), lease.depth + 1, lease.url_id)


def _request_for(origin: str, page: Request) -> Request:
    """It goes through the same proxy as the page. Its size is limited by `_stop_at_limit`, which keeps the start."""
    meta = {"dont_obey_robotstxt": True, "dont_retry": True, "allow_offsite": True, "download_maxsize": 0}
    request = Request(f"{origin}/robots.txt", meta={**meta, **FetchState(Sender.PLUMBING).as_meta()})
    request.meta[_PROGRESS] = _Progress()
    if "proxy" in page.meta:
        request.meta["proxy"] = page.meta["proxy"]
        if page.meta["proxy"] and "Proxy-Authorization" in page.headers:
            request.headers["Proxy-Authorization"] = page.headers["Proxy-Authorization"]
    return request


def _begin_reading(request: Request) -> None:
    if progress := request.meta.get(_PROGRESS):
        progress.bytes_read = 0


def _stop_at_limit(data: bytes, request: Request) -> None:
    if progress := request.meta.get(_PROGRESS):
        progress.bytes_read += len(data)
        if progress.bytes_read > MAX_BYTES:
            raise StopDownload(fail=False)


def _leave_compressed(response: Response, request: Request) -> None:
    """Scrapy would unpack all of it or none."""
    if _PROGRESS in request.meta and "Content-Encoding" in response.headers:
        response.headers[_ENCODING] = b",".join(response.headers.getlist("Content-Encoding"))
        del response.headers["Content-Encoding"]


def _text_of(response: Response) -> str:
    headers = {"Content-Encoding": header(response, _ENCODING) or ""}
    return robots_text(HTTPResponse(io.BytesIO(response.body), headers, preload_content=False).read(MAX_BYTES + 1))


def _is_down(response: Response) -> bool:
    return response.status >= 500 or response.status in (407, 429)  # 407 is a proxy's answer, not the host's
