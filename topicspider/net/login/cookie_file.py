"""Reads the cookies.txt that browsers' export tools write."""

import time
from http.cookiejar import Cookie

from requests.cookies import create_cookie

from topicspider.analysis.formats.textfiles import read_text
from topicspider.errors import UserError
from topicspider.wording.messages import Message

_HTTP_ONLY = "#HttpOnly_"


def read_cookies(path: str) -> list[Cookie]:
    cookies = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        is_http_only = line.lstrip(" ").startswith(_HTTP_ONLY)
        line = line.strip(" ").removeprefix(_HTTP_ONLY)
        if not line.strip() or line.startswith("#"):
            continue
        try:
            cookie = _cookie(*(line.split("\t") if "\t" in line else line.split(None, 6))[:7])
        except (TypeError, ValueError, OverflowError):
            raise UserError(
                Message(
                    "{path}, line {number}: not in the cookies.txt format, with its seven columns",
                    path=path,
                    number=number,
                )
            ) from None
        if is_http_only:
            cookie.set_nonstandard_attr("HttpOnly", "")
        cookies.append(cookie)
    alive = [cookie for cookie in cookies if not cookie.is_expired(int(time.time()))]
    if not alive:
        raise UserError(
            Message("there are no cookies in {path} that have not expired: sign in and export them again", path=path)
        )
    return alive


def _cookie(domain: str, subdomains: str, path: str, secure: str, expires: str, name: str, value: str = "") -> Cookie:
    if not (name or value):  # a title, say, that a spreadsheet has padded with tabs
        raise ValueError
    host, is_shared = domain.lower().lstrip("."), subdomains.upper() == "TRUE"
    host += ".local" * ("." not in host)  # how the standard library files the cookies of a host such as localhost
    cookie = create_cookie(
        name, value, domain="." * is_shared + host, path=path, secure=secure.upper() == "TRUE", rest={}
    )
    cookie.expires = max(int(float(expires or 0)), 0) or None
    cookie.domain_specified = is_shared
    return cookie


def cookie_sites(cookies: list[Cookie]) -> set[str]:
    return {cookie.domain.lstrip(".").removesuffix(".local") for cookie in cookies}
