"""What a response says about being signed in."""

from scrapy.http import HtmlResponse, Response
from w3lib.html import remove_tags, remove_tags_with_content

from topicspider.analysis.html.document import Document, Unreadable
from topicspider.analysis.html.stubs import redirect_target
from topicspider.analysis.urls import resolve, signs
from topicspider.net.login.forms import login_forms
from topicspider.net.responses import REDIRECT_CODES, header, location

_MAX_STUB_BYTES = 4096
_MAX_LOGIN_PAGE_TEXT = 600
_ASKS_FOR_CODE = (
    r"//form//input[@autocomplete = 'one-time-code'"
    r" or re:test(@name, '^(t?otp|2fa|mfa|(otp|mfa|2fa|sms|auth|verification)[-_]?(code|token))$', 'i')]"
)


def leads_to(response: Response) -> str | None:
    """The target of a redirect, be it by HTTP or by a stub page."""
    try:
        if response.status in REDIRECT_CODES:
            return resolve(location(response), response.url)
        if isinstance(response, HtmlResponse) and len(response.body) <= _MAX_STUB_BYTES:
            return redirect_target(Document(response.text, response.url), header(response, "Refresh"))
    except (ValueError, Unreadable):
        pass
    return None


def leads_to_login(response: Response) -> bool:
    target = leads_to(response)
    return bool(target and signs.signs_in(target) and not signs.signs_in(response.url))


def asks_basic(response: Response) -> bool:
    return response.status == 401 and b"basic" in b" ".join(response.headers.getlist("WWW-Authenticate")).lower()


def asks_second_factor(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and bool(response.xpath(_ASKS_FOR_CODE))


def offers_logout(response: Response) -> bool:
    return isinstance(response, HtmlResponse) and signs.offers_logout(response.text)


def is_login_page(response: Response) -> bool:
    """Whether the page is a login form and little else."""
    return bool(login_forms(response)) and not offers_logout(response) and len(_text(response)) <= _MAX_LOGIN_PAGE_TEXT


def is_rejection(response: Response) -> bool:
    return signs.rejects_login(_text(response))


def _text(response: Response) -> str:
    html = remove_tags_with_content(getattr(response, "text", ""), ("script", "style"))
    return " ".join(remove_tags(html).split())
