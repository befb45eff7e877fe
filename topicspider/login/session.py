"""One account's session: signs in, notices when that has lapsed, and never risks locking the account."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from w3lib.html import remove_tags, remove_tags_with_content
from w3lib.http import basic_auth_header

from topicspider.analysis.document import Document, Unreadable
from topicspider.analysis.scope import Scope, site_of
from topicspider.analysis.signs import offers_logout, rejects_login
from topicspider.analysis.stubs import redirect_target
from topicspider.analysis.urls import origin_of, resolve
from topicspider.errors import Postponed, UserError
from topicspider.login.accounts import Account
from topicspider.login.forms import login_forms
from topicspider.replies import REDIRECT_CODES, describe, header, location

_MAX_UNPROVEN_TRIES = 2
_MAX_STUB_BYTES = 4096


class Session:
    def __init__(self, account: Account, download: Callable[[Request], Awaitable[Response]]) -> None:
        self.account, self._download = account, download
        self.lock = asyncio.Lock()  # held while signing in, so that all other requests wait
        self.generation = 0  # how many times the password was sent
        self.is_basic = not account.has_form
        self.is_proven = False  # the password is known to be right
        self._site = Scope()
        self._site.add([site_of(account.url)])
        self._form_addresses: set[str] = set()
        self._form_fields: tuple[str | None, str] | None = None
        self._landing: str | None = None
        self._landing_needs_login = False
        self._failure: UserError | None = None

    def authorization(self, url: str) -> bytes | None:
        """The header that `url` is owed. Basic authentication goes to its own scheme, host and port alone."""
        is_owed = self.is_basic and self.is_proven and self._is_own_origin(url)
        return self._basic_header() if is_owed else None

    def is_form(self, url: str) -> bool:
        return _address(url) in self._form_addresses or (not self.is_basic and url == self.account.url != self._landing)

    def refuses(self, response: Response) -> bool:
        """Whether `response` asks a signed-out visitor to sign in."""
        if self.is_basic:
            return not self.is_proven and _asks_basic(response) and self._is_own_origin(response.url)
        if (target := _leads_to(response)) and self.is_form(target):
            return True
        return self._site.covers(response.url) and (response.status == 401 or self._shows_form(response))

    async def has_lapsed(self) -> bool:
        """After a refusal, tells a lost session from a page that is closed to this account."""
        if self._landing is None:
            return True
        response = await self._get(Request(self._landing))
        if self.is_form(response.url) or self.refuses(response):
            self.is_proven = self._landing_needs_login = True
            return True
        return not (self._landing_needs_login or _offers_logout(response))

    async def sign_in(self, refused_url: str | None = None) -> None:
        """Raises UserError if the site does not let the account in, and from then on sends no password."""
        try:
            if self._failure:
                raise self._failure
            if self.generation >= _MAX_UNPROVEN_TRIES and not self.is_proven:
                raise self._error(f"{refused_url} still asks for a login; check the user name and the password")
            await (self._try_basic(refused_url) if self.is_basic else self._send_form())
        except UserError as error:
            self._failure = error
            raise

    async def _try_basic(self, url: str | None) -> None:
        if url:
            self.generation += 1
            response = await self._get(Request(url, headers={"Authorization": self._basic_header()}))
            if response.status == 401:
                raise self._error("the site refused the user name or the password")
            self.is_proven = True

    async def _send_form(self) -> None:
        page = await self._get(Request(self.account.url))
        self.is_basic = _asks_basic(page) and self._is_own_origin(page.url)
        if self.is_basic:
            await self._try_basic(page.url)
            return
        forms = login_forms(page)
        if not forms and page.status < 400 and (self.generation or _offers_logout(page)):
            return  # still signed in
        if not forms:
            found = f"it answers HTTP {page.status}" if page.status >= 400 else "it has no form with a password field"
            raise self._error(f"{found}; for a login that needs scripts, give your browser's -a cookies=")
        request = forms[0].filled(self.account.username, self.account.password)
        is_downgrade = self.account.url.startswith("https:") and not request.url.startswith("https:")
        if is_downgrade or not self._site.covers(request.url):
            raise self._error(f"its form would send the password to {origin_of(request.url)}, another site")
        self._form_fields = forms[0].fields
        self.generation += 1
        self._judge(await self._get(request), page.url)

    def _judge(self, answer: Response, form_url: str) -> None:
        if answer.status >= 400 and not (answer.status == 404 and answer.meta.get("redirect_times")):
            raise self._error(f"the site answered HTTP {answer.status}; check the user name and the password")
        if self._shows_form(answer) or _is_rejection(answer):
            raise self._error("the site refused the user name or the password")
        self.is_proven |= _offers_logout(answer)
        if answer.meta.get("redirect_times"):
            self._landing = answer.url
        # A form that stands on the home page makes that page no login address.
        if _address(form_url) not in (_address(answer.url) if self._landing else None, f"{origin_of(form_url)}/"):
            self._form_addresses.add(_address(form_url))

    def _shows_form(self, response: Response) -> bool:
        return any(form.fields == self._form_fields for form in login_forms(response)) and not _offers_logout(response)

    async def _get(self, request: Request) -> Response:
        request.meta.update(dont_obey_robotstxt=True, allow_offsite=True, dont_cache=True)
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
        return UserError(f"the login at {self.account.url} failed: {cause}")


def _address(url: str) -> str:
    """Without the query, which says where to go afterwards, unless it is what chooses the login page."""
    path, _, query = url.partition("?")
    choosing = [part for part in query.split("&") if part.partition("=")[2].lower() in ("login", "logon", "signin")]
    return f"{path}?{choosing[0]}" if choosing else path


def _leads_to(response: Response) -> str | None:
    try:
        if response.status in REDIRECT_CODES:
            return resolve(location(response), response.url)
        if isinstance(response, HtmlResponse) and len(response.body) <= _MAX_STUB_BYTES:
            return redirect_target(Document(response.text, response.url), header(response, "Refresh"))
    except (ValueError, Unreadable):
        pass
    return None


def _asks_basic(response: Response) -> bool:
    return response.status == 401 and b"basic" in b" ".join(response.headers.getlist("WWW-Authenticate")).lower()


def _offers_logout(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and offers_logout(response.text)


def _is_rejection(response: Response) -> bool:
    html = remove_tags_with_content(getattr(response, "text", ""), ("script", "style"))
    return rejects_login(" ".join(remove_tags(html).split()))
