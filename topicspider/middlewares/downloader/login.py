"""Keeps a crawl signed in, and away from links that would sign it out or change data."""

from __future__ import annotations

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from topicspider.analysis.urls.signs import changes_data, signs_out
from topicspider.engine.component import Component
from topicspider.errors import LoginRequired, Refused, UserError
from topicspider.middlewares.downloader.cookies import Cookies
from topicspider.net.login.accounts import read_accounts
from topicspider.net.login.borrowed import BorrowedSession
from topicspider.net.login.session import Session

_MAX_REFETCHES = 10  # of one URL, however short the sessions are
_MAX_RENEWALS = 2  # for the sake of one URL


class Login(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = self.spider
        accounts = read_accounts(spider.login, spider.username, spider.logins, spider.named_seeds)
        self._borrowed = BorrowedSession(spider.cookies, self._download) if spider.cookies else None
        if not accounts and not self._borrowed:
            raise NotConfigured
        if not self.settings.getbool("COOKIES_ENABLED"):
            raise UserError("a login needs cookies, but COOKIES_ENABLED is off")
        content_urls = spider.named_seeds if len(accounts) == 1 else []
        self._sessions = [Session(account, content_urls, self._download) for account in accounts]
        for account in accounts:
            spider.guard.trust(account.url)
        crawler.signals.connect(self._load_cookies, signals.spider_opened)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("is_plumbing"):
            return
        lease = request.meta.get("lease")
        if lease and signs_out(lease.url, lease.anchor or ""):
            raise Refused("a logout link")
        if lease and not lease.is_seed and changes_data(lease.url, lease.anchor or ""):
            raise Refused("a link that may change data, in a crawl that is signed in")
        for session in self._sessions:
            async with session.lock:
                if not session.generation:
                    await session.sign_in()
            if lease and not lease.is_seed and session.is_form(lease.url):
                raise Refused("the login form")
            if authorization := session.authorization(request.url):
                request.headers["Authorization"] = authorization
        logins = [*self._sessions, self._borrowed]
        request.meta["is_signed_in"] = any(login and login.sites.covers(request.url) for login in logins)
        request.meta["generations"] = [session.generation for session in self._sessions]

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if "generations" not in request.meta:
            return response
        for session, generation in zip(self._sessions, request.meta["generations"], strict=True):
            if session.refuses(response):
                if await self._is_renewed(session, generation, request, response):
                    return self._again(request, session)
            elif response.status == 200 and session.sites.covers(request.url):
                session.last_served = request.url if "lease" in request.meta else session.last_served
                # What was refused before is served now.
                session.is_proven |= request.meta.get("refused_by") == self._sessions.index(session)
                response = session.account.hidden_in(response)
        lease = request.meta.get("lease")
        if lease and self._borrowed and self._borrowed.sites.covers(request.url):
            await self._borrowed.check(response.replace(request=request), lease.is_seed)
        return response

    async def _is_renewed(self, session: Session, generation: int, request: Request, response: Response) -> bool:
        """Whether the request is worth sending again. False leaves `response` as the page's outcome."""
        if session.is_form(request.url):
            raise Refused("the login form")
        if session.is_basic and "Authorization" in request.headers:
            return False
        async with session.lock:
            if session.generation != generation:  # another request has had it renewed
                return True
            renewals = request.meta.get("renewals", 0)
            is_worth_it = renewals < _MAX_RENEWALS and (session.is_proven or "refused_by" not in request.meta)
            has_lapsed = is_worth_it and (session.is_basic or await session.has_lapsed())
            if response.status == 403 and not has_lapsed:  # more often than not, it means just what it says
                return False
            if has_lapsed is False:
                raise LoginRequired
            self._ignore_cookies_in_flight()
            await session.sign_in(request.url)
            request.meta["renewals"] = renewals + 1
        return True

    def _again(self, request: Request, session: Session) -> Request:
        meta = {
            name: value for name, value in request.meta.items() if name not in ("generations", "dont_merge_cookies")
        }
        meta |= {"refetches": meta.get("refetches", 0) + 1, "refused_by": self._sessions.index(session)}
        if meta["refetches"] > _MAX_REFETCHES:
            raise LoginRequired
        return request.replace(meta=meta, dont_filter=True)

    def _ignore_cookies_in_flight(self) -> None:
        """A late answer to the old session could overwrite the cookie of the new one."""
        for request in self.crawler.engine.downloader.active:
            if "generations" in request.meta:
                request.meta["dont_merge_cookies"] = True

    async def _download(self, request: Request) -> Response:
        request.meta.update(is_plumbing=True, dont_obey_robotstxt=True, allow_offsite=True, dont_cache=True)
        return await self.crawler.engine.download_async(request)

    def _load_cookies(self) -> None:
        middleware = self.crawler.get_downloader_middleware(Cookies)
        assert middleware
        for cookie in self._borrowed.cookies if self._borrowed else []:
            middleware.jars[None].set_cookie(cookie)
