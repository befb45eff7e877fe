"""Finds and fills a login form."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

from form2request import form2request
from parsel import Selector
from scrapy import Request
from scrapy.http import HtmlResponse, Response

from topicspider.analysis.urls import origin_of
from topicspider.net.internals import declares_encoding

_TYPE = "translate(@type, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')"
_PASSWORDS = f".//input[{_TYPE} = 'password'][@name]"
_TEXT_FIELDS = f".//input[not(@type) or {_TYPE} = 'text' or {_TYPE} = 'email' or {_TYPE} = 'tel'][@name]"
_BUTTONS = f".//*[self::button[not(@type)] or {_TYPE} = 'submit' or {_TYPE} = 'image']"
_HAS_PASSWORD = re.compile(rb"""type\s*=\s*["']?password""", re.IGNORECASE)
_NAMES_USER = re.compile(r"user|login|mail|account|member|name|\bu?id\b", re.IGNORECASE)
_OTHER_PURPOSE = re.compile(r"regist|sign.?up|create|join|注册", re.IGNORECASE)


@dataclass
class LoginForm:
    element: Selector
    page_url: str
    user_field: str | None
    password_field: str
    encoding: str  # browsers send a form in that of its page

    @property
    def fields(self) -> tuple[str | None, str]:
        """What tells this form from others with a password in them."""
        return self.user_field, self.password_field

    def filled(self, username: str, password: str) -> Request:
        """The request that a browser would send, with the hidden fields and the submit button."""
        values = {self.password_field: password} | ({self.user_field: username} if self.user_field else {})
        # Where one form wraps the whole page, its first button may well be that of the search box.
        buttons = self.element.xpath(f"{_BUTTONS}[preceding::input[@name = $name]]", name=self.password_field)
        # Sent by GET, a password would end up in addresses, and so in logs.
        sent = form2request(self.element, values, method="POST", click=buttons[0].root if buttons else None)
        headers = dict(sent.headers) | {"Referer": self.page_url, "Origin": origin_of(self.page_url)}
        pairs = parse_qsl(sent.body.decode(), keep_blank_values=True)
        body = urlencode(pairs, encoding=self.encoding, errors="xmlcharrefreplace")
        return Request(sent.url, method="POST", headers=headers, body=body)


def login_forms(response: Response) -> list[LoginForm]:
    """The forms with one password field, likeliest first. With two, a form signs up or changes the password."""
    if not isinstance(response, HtmlResponse) or not _HAS_PASSWORD.search(response.body):
        return []
    forms, encoding = [], "utf-8" if response.body.isascii() and not declares_encoding(response) else response.encoding
    for element in response.xpath("//form"):
        passwords = element.xpath(f"{_PASSWORDS}/@name").getall()
        if len(passwords) == 1:
            user_field = _user_field(element, passwords[0])
            forms.append(LoginForm(element, response.url, user_field, passwords[0], encoding))
    return sorted(forms, key=_serves_another_purpose)


def _user_field(form: Selector, password_field: str) -> str | None:
    before = form.xpath(f"{_TEXT_FIELDS}[following::input[@name = $name]]", name=password_field)
    fields = before[::-1] or form.xpath(_TEXT_FIELDS)  # the nearest first
    for field in fields:
        if field.attrib.get("autocomplete") == "username":
            return field.attrib["name"]
    names = [field.attrib["name"] for field in fields]
    return next(filter(_NAMES_USER.search, names), names[0] if names else None)


def _serves_another_purpose(form: LoginForm) -> bool:
    labels = form.element.xpath("@action | @id | @name | .//button//text() | .//input[@type = 'submit']/@value")
    return bool(_OTHER_PURPOSE.search(" ".join(labels.getall())))
