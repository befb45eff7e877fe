"""One account's session: signs in, notices when that has lapsed, and never risks locking the account."""

import asyncio
from collections.abc import Awaitable, Callable

from scrapy import Request
from scrapy.http import Response
from w3lib.http import basic_auth_header

from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.scope import Scope, site_of
from topicspider.analysis.urls.signs import login_address
from topicspider.errors import Postponed, UserError
from topicspider.net.login import answers
from topicspider.net.login.accounts import Account
from topicspider.net.login.forms import LoginForm, login_forms
from topicspider.net.responses import describe
from topicspider.wording.messages import Message

Download = Callable[[Request], Awaitable[Response]]

_MAX_UNPROVEN_TRIES = 2
_USE_COOKIES = Message("give your browser's -a cookies= instead")


class Session:
    def __init__(self, account: Account, content_urls: list[str], download: Download) -> None:
        """`content_urls` name further sites that the login opens. The password is not sent to them."""
        self.account, self._download = account, download
        self.lock = asyncio.Lock()  # held while signing in, so that all other requests wait
        self.generation = 0  # how many times the password was sent
        self.is_basic = not account.has_form
        self.is_proven = False  # the password is known to be right
        self.last_served: str | None = None
        self.sites, self._own_site = Scope(), Scope()
        self.sites.add(map(site_of, [account.url, *content_urls]))
        self._own_site.add([site_of(account.url)])
        self._form_addresses: set[str] = set()
        self._form_fields: tuple[str | None, str] | None = None
        self._logout_is_telling = True  # some templates have the link for everyone
        self._landing: str | None = None
        self._landing_needs_login = False
        self._failure: UserError | None = None

    def authorization(self, url: str) -> bytes | None:
        """The header that `url` is owed. Basic authentication goes to its own scheme, host and port alone."""
        is_owed = self.is_basic and self.is_proven and self._is_own_origin(url)
        return self._basic_header() if is_owed else None

    def is_form(self, url: str) -> bool:
        return login_address(url) in self._form_addresses

    def refuses(self, response: Response) -> bool:
        """Whether `response` may be asking a signed-out visitor to sign in."""
        if self.is_basic:
            return answers.asks_basic(response) and self._is_own_origin(response.url)
        if (target := answers.leads_to(response)) and self.is_form(target):
            return True
        if not self.sites.covers(response.url):
            return False
        return response.status in (401, 403) or answers.leads_to_login(response) or self._shows_form(response)

    async def has_lapsed(self) -> bool | None:
        """Tells a lost session from a page that is closed to this account, by pages that were open. None: unknown."""
        is_alive = False
        for url in filter(None, dict.fromkeys([self._landing, self.last_served])):
            response = await self._get(Request(url))
            if self.is_form(response.url) or self.refuses(response) or answers.is_login_page(response):
                self.is_proven = True
                self._landing_needs_login |= url == self._landing
                return True
            is_alive = self._is_signed_in(response) or (url == self._landing and self._landing_needs_login)
            if is_alive:
                return False
        return None

    async def sign_in(self, refused_url: str | None = None) -> None:
        """Raises UserError if the site does not let the account in, and from then on sends no password."""
        try:
            if self._failure:
                raise self._failure
            if self.generation >= _MAX_UNPROVEN_TRIES and not self.is_proven:
                raise self._error(
                    Message("{url} still asks for a login; check the user name and the password", url=refused_url)
                )
            await (self._try_basic(refused_url) if self.is_basic else self._send_form())
        except UserError as error:
            self._failure = error
            raise

    async def _try_basic(self, url: str | None) -> None:
        if url:
            self.generation += 1
            response = await self._get(Request(url, headers={"Authorization": self._basic_header()}))
            if response.status == 401:
                raise self._error(Message("the site refused the user name or the password"))
            self.is_proven = True

    async def _send_form(self) -> None:
        page = await self._get(Request(self.account.url))
        self.is_basic = answers.asks_basic(page) and self._is_own_origin(page.url)
        if self.is_basic:
            await self._try_basic(page.url)
        elif forms := login_forms(page):
            request = self._filled(forms[0])
            if not self.generation:
                self._logout_is_telling = not answers.offers_logout(page)
            self._form_fields = forms[0].fields
            self.generation += 1
            self._judge(await self._get(request), page.url)
        elif page.status >= 400:
            raise self._error(Message("it answers HTTP {status}", status=page.status))
        elif not self.generation:  # else the site knows the crawl to be signed in still
            raise self._error(
                Message("it has no form with a password field; if it needs scripts, {advice}", advice=_USE_COOKIES)
            )

    def _filled(self, form: LoginForm) -> Request:
        try:
            request = form.filled(self.account.username, self.account.password)
        except (ValueError, NotImplementedError):
            raise self._error(Message("its form is sent by a script; {advice}", advice=_USE_COOKIES)) from None
        is_downgrade = self.account.url.startswith("https:") and not request.url.startswith("https:")
        if is_downgrade or not self._own_site.covers(request.url):
            raise self._error(
                Message("its form would send the password to {site}, another site", site=origin_of(request.url))
            )
        return request

    def _judge(self, answer: Response, form_url: str) -> None:
        was_redirected = bool(answer.meta.get("redirect_times"))
        if answer.status >= 400 and not (answer.status == 404 and was_redirected):
            raise self._error(
                Message("the site answered HTTP {status}; check the user name and the password", status=answer.status)
            )
        if self._shows_form(answer) or answers.is_rejection(answer):
            raise self._error(Message("the site refused the user name or the password"))
        if answers.asks_second_factor(answer):
            raise self._error(Message("the site asks for a second factor; {advice}", advice=_USE_COOKIES))
        self.is_proven |= self._is_signed_in(answer)
        if was_redirected:
            self._landing = answer.url
        # A form may also stand on a page that has content for members, such as the home page.
        content = (self._landing and login_address(self._landing), f"{origin_of(form_url)}/")
        if login_address(form_url) not in content:
            self._form_addresses.add(login_address(form_url))

    def _is_signed_in(self, response: Response) -> bool:
        return self._logout_is_telling and answers.offers_logout(response)

    def _shows_form(self, response: Response) -> bool:
        has_form = any(form.fields == self._form_fields for form in login_forms(response))
        return has_form and not self._is_signed_in(response)

    async def _get(self, request: Request) -> Response:
        request.meta["dont_retry"] = request.method == "POST" or "Authorization" in request.headers
        try:
            return await self._download(request)
        except (UserError, Postponed):
            raise
        except Exception as error:
            raise self._error(describe(error)) from None

    def _is_own_origin(self, url: str) -> bool:
        own = origin_of(self.account.url)
        return origin_of(url) in (own, own.replace("http:", "https:", 1))

    def _basic_header(self) -> bytes:
        return basic_auth_header(self.account.username, self.account.password, "utf-8")

    def _error(self, cause: str) -> UserError:
        return UserError(Message("the login at {url} failed: {cause}", url=self.account.url, cause=cause))
