"""Keeps a crawl signed in, and away from links that would sign it out or change data."""

from __future__ import annotations

import html
from urllib.parse import quote_plus

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from topicspider.analysis.scope import Scope, site_of
from topicspider.analysis.signs import changes_data, signs_out
from topicspider.component import Component
from topicspider.errors import LoginRequired, Refused, UserError
from topicspider.login.accounts import read_accounts
from topicspider.login.cookie_file import read_cookies
from topicspider.login.session import Session
from topicspider.middlewares.cookies import Cookies

_MAX_REFETCHES = 10  # of one URL, however short the sessions are
_MIN_HIDDEN_PASSWORD = 6  # a shorter one cannot be told from the page's own words


class Login(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        spider = self.spider
        accounts = read_accounts(spider.login, spider.username, spider.logins, spider.plan.seeds)
        self._cookies = read_cookies(spider.cookies) if spider.cookies else []
        if not accounts and not self._cookies:
            raise NotConfigured
        if not self.settings.getbool("COOKIES_ENABLED"):
            raise UserError("a login needs cookies, but COOKIES_ENABLED is off")
        self._sessions = [Session(account, self._download) for account in accounts]
        passwords = [account.password for account in accounts if len(account.password) >= _MIN_HIDDEN_PASSWORD]
        self._secrets = {spell(password).encode() for password in passwords for spell in (str, html.escape, quote_plus)}
        self._own_sites = Scope()
        self._own_sites.add(site_of(account.url) for account in accounts)
        self._own_sites.add(cookie.domain.lstrip(".").removesuffix(".local") for cookie in self._cookies)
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
        request.meta["is_signed_in"] = self._own_sites.covers(request.url)
        request.meta["sessions"] = [(session.generation, session.is_proven) for session in self._sessions]

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if "sessions" not in request.meta:
            return response
        for session, (generation, was_proven) in zip(self._sessions, request.meta["sessions"], strict=True):
            is_stale = session.is_basic and session.is_proven and not was_proven and response.status == 401
            if is_stale or session.refuses(response):
                return await self._after_refusal(session, generation, request)
        if response.status < 300 and (renewed := request.meta.get("renewed")) is not None:
            self._sessions[renewed].is_proven = True  # what was refused before is served now
        return self._without_secrets(response)

    async def _after_refusal(self, session: Session, generation: int, request: Request) -> Request:
        if session.is_form(request.url):
            raise Refused("the login form")
        meta = {name: value for name, value in request.meta.items() if name not in ("sessions", "dont_merge_cookies")}
        meta["refetches"] = meta.get("refetches", 0) + 1
        async with session.lock:
            if session.generation == generation:  # else another request has had the session renewed already
                is_worth_it = session.is_proven or "renewed" not in meta
                if not is_worth_it or meta.get("renewals", 0) >= 2 or not await session.has_lapsed():
                    raise LoginRequired
                self._ignore_cookies_in_flight()
                await session.sign_in(request.url)
                meta["renewals"] = meta.get("renewals", 0) + 1
        if meta["refetches"] > _MAX_REFETCHES:
            raise LoginRequired
        meta["renewed"] = self._sessions.index(session)
        return request.replace(meta=meta, dont_filter=True)

    def _ignore_cookies_in_flight(self) -> None:
        """A late answer to the old session could overwrite the cookie of the new one."""
        for request in self.crawler.engine.downloader.active:
            if "sessions" in request.meta:
                request.meta["dont_merge_cookies"] = True

    def _without_secrets(self, response: Response) -> Response:
        for secret in self._secrets:
            if secret in response.body:
                response = response.replace(body=response.body.replace(secret, b"********"))
        return response

    async def _download(self, request: Request) -> Response:
        request.meta["is_plumbing"] = True
        return await self.crawler.engine.download_async(request)

    def _load_cookies(self) -> None:
        middleware = self.crawler.get_downloader_middleware(Cookies)
        assert middleware
        for cookie in self._cookies:
            middleware.jars[None].set_cookie(cookie)
