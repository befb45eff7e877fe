"""A fetched page, as filters see it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from lxml.etree import LxmlError
from parsel import Selector

from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.selection import parse_page
from topicspider.analysis.urls import resolve
from topicspider.analysis.urls.sessions import may_hold_session, shared_session, without_parameter
from topicspider.analysis.urls.signs import offers_logout
from topicspider.wording.reasons import Reason

if TYPE_CHECKING:
    from topicspider.analysis import extraction

_LOGIN_PAGE_TEXT, _BARE_FORM_TEXT = 600, 100  # characters outside the form and the site's frame
_PASSWORD_FIELD = re.compile(r"""type\s*=\s*["']?password""", re.IGNORECASE)
_SAYS_LOGIN = re.compile(
    r"\b(?:log|sign)[ -]?[io]n\b|members only|anmeld|connexion|iniciar sesi|登[录錄入]|ログイン", re.IGNORECASE
)
_HAS_PASSWORD = ".//input[re:test(@type, '^password$', 'i')]"
_AROUND_CONTENT = "ancestor::header or ancestor::nav or ancestor::aside or ancestor::footer"
_UNREAD = "ancestor::script or ancestor::style or ancestor::label or ancestor::button"


class Unusable(Exception):
    """A fetched address cannot give what the task wants of it. Its argument is a Reason."""


@contextmanager
def unusable_if_faulty() -> Iterator[None]:
    """A page past the parser's limits, or one that a selector fails on, costs that page and never the run."""
    try:
        yield
    except (Unreadable, LxmlError, ValueError) as error:
        raise Unusable(Reason("unreadable_for_task", error=error)) from None


class TaskPage:
    """Each view of the page is made when a key first needs it."""

    def __init__(self, html: str, url: str, encoding: str = "utf-8", document: Document | None = None) -> None:
        # Markers come from XML, whose line ends are always plain. PostgreSQL stores no NUL.
        self.html = html.replace("\r\n", "\n").replace("\0", "")
        self.url = url
        self.encoding = encoding
        self._document = document

    @cached_property
    def selector(self) -> Selector:
        return parse_page(self.html)

    @cached_property
    def document(self) -> Document:
        return self._document or Document(self.html, self.url, self.encoding)

    @cached_property
    def fields(self) -> "extraction.Page":
        from topicspider.analysis.extraction import extract_document

        return extract_document(self.document)

    @cached_property
    def is_json(self) -> bool:
        try:
            json.loads(self.html)
        except (ValueError, RecursionError):
            return False
        return True

    @cached_property
    def base_url(self) -> str:
        href = self.selector.xpath("//base/@href").get()
        return (href and self._resolve(href, self.url)) or self.url

    def address(self, href: str) -> str | None:
        """The absolute form of a link, or None if it leads to no other web page."""
        href = href.strip()
        url = self._resolve(href, self.base_url) if href and not href.startswith("#") else None
        return without_parameter(url, self._session) if url and "?" in url and self._session else url

    def link(self, href: str, may_be_own: bool = True) -> str | None:
        """Like `address`, with the fragment. `may_be_own` admits a link to a place on this very page."""
        address, _, fragment = href.strip().partition("#")
        target = self.address(address) if address else self.url if fragment and may_be_own else None
        return f"{target}#{fragment}" if target and fragment else target

    @cached_property
    def asks_for_login(self) -> bool:
        """Whether it is a login form in place of a page. A login box beside the content, however short, is none."""
        if not _PASSWORD_FIELD.search(self.html) or offers_logout(self.html):
            return False
        if not self.selector.xpath(f"//form[{_HAS_PASSWORD}][not({_AROUND_CONTENT})]"):
            return False
        words = self.selector.xpath(f"//body//text()[not({_AROUND_CONTENT} or {_UNREAD})]").getall()
        length = len(" ".join("".join(words).split()))
        headings = self.selector.xpath(f"//title | //h1[not({_AROUND_CONTENT})]").xpath("normalize-space()").getall()
        if any(map(_SAYS_LOGIN.search, headings)):
            return length <= _LOGIN_PAGE_TEXT
        return length <= _BARE_FORM_TEXT and not self.selector.xpath(f"//h1[not({_AROUND_CONTENT} or {_UNREAD})]")

    @cached_property
    def _session(self) -> str | None:
        """An id that changes with each visit would make every record a new one."""
        if not may_hold_session(self.html):
            return None
        hrefs = [href.strip() for href in self.selector.xpath("//a/@href").getall()]
        urls = (self._resolve(href, self.base_url) for href in hrefs if href and not href.startswith("#"))
        return shared_session(self.url, filter(None, urls))

    def _resolve(self, href: str, base: str) -> str | None:
        try:
            return resolve(href, base, self.encoding)
        except ValueError:
            return None
