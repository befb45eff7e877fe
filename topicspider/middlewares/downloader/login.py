"""Keeps a crawl signed in, and away from links that would sign it out or change data."""

from scrapy import Request, signals
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from topicspider.analysis.urls.signs import changes_data, signs_out
from topicspider.engine.component import Component
from topicspider.engine.run import Run
from topicspider.errors import LoginRequired, Refused, UserError
from topicspider.middlewares.downloader.cookies import Cookies
from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.login.accounts import read_accounts
from topicspider.net.login.borrowed import BorrowedSession
from topicspider.net.login.session import Session
from topicspider.net.login.session_ids import credentials_among, session_ids
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason

_MAX_REFETCHES = 10  # of one URL, however short the sessions are
_MAX_RENEWALS = 2  # for the sake of one URL


class Login(Component):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        given, seeds = run.plan.given, run.plan.named_seeds
        accounts = read_accounts(given.login, given.username, given.logins, seeds)
        self._borrowed = BorrowedSession(given.cookies, self._download) if given.cookies else None
        if not accounts and not self._borrowed:
            raise NotConfigured
        if not self.settings.getbool("COOKIES_ENABLED"):
            raise UserError(Message("a login needs cookies, but COOKIES_ENABLED is off"))
        content_urls = seeds if len(accounts) == 1 else []
        self._sessions = [Session(account, content_urls, self._download) for account in accounts]
        self._login_cookies: set[str] = set()  # by name
        for account in accounts:
            run.guard.trust(account.url)
        self.crawler.signals.connect(self._load_cookies, signals.spider_opened)

    async def process_request(self, request: Request) -> None:
        state = state_of(request)
        if state.sender == Sender.PLUMBING:
            return
        lease = state.lease
        if lease and signs_out(lease.url, lease.anchor or ""):
            raise Refused(Reason("logout_link"))
        if lease and not lease.is_seed and changes_data(lease.url, lease.anchor or ""):
            raise Refused(Reason("changes_data"))
        for session in self._sessions:
            async with session.lock:
                if not session.generation:
                    await session.sign_in()
                    self._note_login_cookies(session)
            if lease and not lease.is_seed and session.is_form(lease.url):
                raise Refused(Reason("login_form"))
            if authorization := session.authorization(request.url):
                request.headers["Authorization"] = authorization
        logins = [*self._sessions, self._borrowed]
        state.is_signed_in = any(login and login.sites.covers(request.url) for login in logins)
        state.generations = [session.generation for session in self._sessions]

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        state = state_of(request)
        if state.generations is None:
            return response
        if state.is_signed_in:  # the page keeps them for now, as its scripts may need them
            state.session_ids |= session_ids(request, response, self._login_cookies)
        for session, generation in zip(self._sessions, state.generations, strict=True):
            if state.reply and session.sites.covers(request.url):
                state.reply = session.account.hidden_in_reply(state.reply)
            if session.refuses(response):
                if await self._is_renewed(session, generation, request, response):
                    return self._again(request, session)
            elif response.status == 200 and session.sites.covers(request.url):
                session.last_served = request.url if state.lease else session.last_served
                # What was refused before is served now.
                session.is_proven |= state.refused_by == self._sessions.index(session)
                response = session.account.hidden_in(response)
        if state.lease and self._borrowed and self._borrowed.sites.covers(request.url):
            await self._borrowed.check(response.replace(request=request), state.lease.is_seed)
        return response

    async def _is_renewed(self, session: Session, generation: int, request: Request, response: Response) -> bool:
        """Whether the request is worth sending again. False leaves `response` as the page's outcome."""
        if session.is_form(request.url):
            raise Refused(Reason("login_form"))
        if session.is_basic and "Authorization" in request.headers:
            return False
        async with session.lock:
            if session.generation != generation:  # another request has had it renewed
                return True
            state = state_of(request)
            is_worth_it = state.renewals < _MAX_RENEWALS and (session.is_proven or state.refused_by is None)
            has_lapsed = is_worth_it and (session.is_basic or await session.has_lapsed())
            if response.status == 403 and not has_lapsed:  # more often than not, it means just what it says
                return False
            if has_lapsed is False:
                raise LoginRequired
            self._ignore_cookies_in_flight()
            await session.sign_in(request.url)
            state.renewals += 1
        return True

    def _again(self, request: Request, session: Session) -> Request:
        state = state_of(request)
        state.generations, state.refused_by, state.refetches = None, self._sessions.index(session), state.refetches + 1
        if state.refetches > _MAX_REFETCHES:
            raise LoginRequired
        meta = {name: value for name, value in request.meta.items() if name != "dont_merge_cookies"}
        return request.replace(meta=meta, dont_filter=True)

    def _ignore_cookies_in_flight(self) -> None:
        """A late answer to the old session could overwrite the cookie of the new one."""
        for request in self.crawler.engine.downloader.active:
            if state_of(request).generations is not None:
                request.meta["dont_merge_cookies"] = True

    async def _download(self, request: Request) -> Response:
        state_of(request).sender = Sender.PLUMBING
        request.meta.update(dont_obey_robotstxt=True, allow_offsite=True, dont_cache=True)
        return await self.crawler.engine.download_async(request)

    def _note_login_cookies(self, session: Session) -> None:
        """After the first sign-in, no page has set a cookie yet."""
        if session.generation and not session.is_basic:
            self._login_cookies |= credentials_among(list(self._jar()))

    def _load_cookies(self) -> None:
        for cookie in self._borrowed.cookies if self._borrowed else []:
            self._jar().set_cookie(cookie)

    def _jar(self) -> CookieJar:
        middleware = self.crawler.get_downloader_middleware(Cookies)
        assert middleware
        return middleware.jars[None]
