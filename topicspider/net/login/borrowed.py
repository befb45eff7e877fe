"""A session borrowed from the user's browser. It cannot be renewed, so its end stops the crawl."""

from scrapy import Request
from scrapy.http import Response

from topicspider.analysis.urls.scope import Scope
from topicspider.analysis.urls.signs import signs_in
from topicspider.errors import LoginRequired, Refused, UserError
from topicspider.net.login import answers
from topicspider.net.login.cookie_file import cookie_sites, read_cookies
from topicspider.net.login.session import Download
from topicspider.wording.messages import Message
from topicspider.wording.reasons import Reason


class BorrowedSession:
    def __init__(self, path: str, download: Download) -> None:
        self._path, self._download = path, download
        self.cookies = read_cookies(path)
        self.sites = Scope(sites=cookie_sites(self.cookies))
        self._last_served: str | None = None

    async def check(self, response: Response, is_seed: bool) -> None:
        """Raises if `response` asks for a login."""
        if not _asks_login(response):
            if response.status == 200:
                self._last_served = response.url
            return
        if signs_in(response.url) and not is_seed:
            raise Refused(Reason("login_form"))
        has_lapsed = _asks_login(await self._download(Request(self._last_served))) if self._last_served else is_seed
        if has_lapsed:
            raise UserError(
                Message("the cookies in {path} are not accepted: sign in again, and export them anew", path=self._path)
            )
        raise LoginRequired


def _asks_login(response: Response) -> bool:
    was_sent_to_login = response.meta.get("redirect_times") and signs_in(response.url)
    return bool(
        response.status == 401
        or was_sent_to_login
        or answers.leads_to_login(response)
        or answers.is_login_page(response)
    )
