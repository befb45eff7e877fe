"""Who signs in where. Passwords come from the environment alone."""

import html
import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote_plus

from scrapy.http import Response

from topicspider.analysis.formats.textfiles import read_text
from topicspider.analysis.urls import origin_of
from topicspider.analysis.urls.seeds import typed_url
from topicspider.errors import UserError
from topicspider.items import Reply
from topicspider.wording.messages import Message

PASSWORD_VARIABLE = "TOPIC_PASSWORD"

_ROW = re.compile(
    r"""["']?(\S+?)["']?(?:\s*[,;\t]\s*|\s+)["']?(.+?)["']?(?:\s*[,;\t]\s*|\s+)["']?\$?\{?(?:env:)?([^\s,;"'}]+)[\s,;"'}]*"""
)
_TITLE_ROWS = 6
_MIN_DISTINCT = 6
_ANNOUNCED = rb"""(value=["']?|pass(?:word|phrase)(?: is)?[\s:="']+(?:<\w+>)?)"""
_STARS = b"********"


@dataclass(frozen=True)
class Account:
    url: str
    username: str
    password: str = field(repr=False)
    has_form: bool = True  # else the site asks for HTTP basic authentication

    def hidden_in(self, response: Response) -> Response:
        """`response` without the password, which some pages echo."""
        body = self._hidden(response.body)
        return response if body is response.body else response.replace(body=body)

    def hidden_in_reply(self, reply: Reply) -> Reply:
        headers = [(name, self._hidden(value.encode("latin-1")).decode("latin-1")) for name, value in reply.headers]
        return Reply(reply.status, headers, reply.body and self._hidden(reply.body))

    def _hidden(self, body: bytes) -> bytes:
        for spelling in {spell(self.password).encode() for spell in (str, html.escape, quote_plus)}:
            if spelling not in body:
                continue
            if len(self.password) >= _MIN_DISTINCT and not (self.password.isalpha() or self.password.isdigit()):
                body = body.replace(spelling, _STARS)
            else:  # it may be one of the page's own words
                body = re.sub(_ANNOUNCED + re.escape(spelling) + rb"\b", rb"\1" + _STARS, body, flags=re.IGNORECASE)
        return body


def read_accounts(login: str | None, username: str | None, logins: str | None, seeds: list[str]) -> list[Account]:
    accounts = _read_file(logins) if logins else []
    if login and not username:
        raise UserError(Message("login needs -a username= as well"))
    if login and username:
        accounts.append(Account(typed_url(login), username, _password(PASSWORD_VARIABLE)))
    elif username:
        if len({origin_of(seed) for seed in seeds}) != 1:
            raise UserError(Message("say which site the username is for, with -a login=URL"))
        accounts.append(Account(seeds[0], username, _password(PASSWORD_VARIABLE), has_form=False))
    return accounts


def _password(variable: str) -> str:
    if not os.environ.get(variable):
        raise UserError(
            Message("the login needs its password in the environment variable {variable}", variable=variable)
        )
    return os.environ[variable]


def _read_file(path: str) -> list[Account]:
    """Each row has an address, a user name, and the name of the variable that holds the password."""
    accounts: list[Account] = []
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        is_heading = not accounts and number <= _TITLE_ROWS and not re.search(r"://|\w\.[a-z]{2}", line)
        if is_heading or not line.strip(',;" \t') or line.startswith("#"):
            continue
        row = _ROW.fullmatch(line)
        # The row is never quoted, as someone may have typed the password itself.
        if not row or not os.environ.get(row[3]):
            raise UserError(
                Message(
                    "{path}, line {number}: give an address, a user name, and the name of an environment variable"
                    " that is set to the password",
                    path=path,
                    number=number,
                )
            )
        accounts.append(Account(typed_url(row[1]), row[2], os.environ[row[3]]))
    if not accounts:
        raise UserError(Message("there are no logins in {path}", path=path))
    return accounts
