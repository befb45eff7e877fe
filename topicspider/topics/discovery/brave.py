"""The Brave Search API: https://api-dashboard.search.brave.com/documentation"""

import os
import re
import time
from urllib.parse import parse_qsl

from topicspider.errors import UserError
from topicspider.net.client import Reply
from topicspider.topics.discovery import api
from topicspider.topics.discovery.markets import market_of
from topicspider.topics.discovery.results import ResultPage
from topicspider.wording.messages import Message

ENDPOINT = "https://api.search.brave.com/res/v1/web/search"
KEY_VARIABLE = "BRAVE_API_KEY"
# Not part of `search=`: whoever may type an argument, as in the console, must not be able to choose who gets the key.
ENDPOINT_VARIABLE = "BRAVE_API_URL"

_LAST_PAGE = 10
_TRIES = 3


class Brave:
    name = "Brave Search"

    def __init__(self, options: str = "") -> None:
        self._options = {name.strip().lower(): value.strip() for name, value in parse_qsl(options.removeprefix("?"))}
        if options and not (self._options and self._options.keys() <= {"search_lang", "country"}):
            raise UserError(
                Message("search=brave: takes a language and a country, as in brave:search_lang=de&country=AT")
            )
        self._endpoint = os.environ.get(ENDPOINT_VARIABLE) or ENDPOINT
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not self._key:
            raise UserError(
                Message("search=brave needs your API key in the environment variable {variable}", variable=KEY_VARIABLE)
            )
        if not re.fullmatch(r"[!-~]+", self._key):
            raise UserError(
                Message("{variable} holds a space or another character that no key has", variable=KEY_VARIABLE)
            )

    def search(self, query: str, page: int) -> ResultPage:
        reply = self._ask(query, page)
        for _ in range(_TRIES - 1):
            if reply.status != 429:
                break
            time.sleep(self._wait_for(reply))
            reply = self._ask(query, page)
        if reply.status in (401, 403) or (reply.status == 422 and b"TOKEN" in reply.body.upper()):
            raise UserError(
                Message(
                    "{name} refuses the key in {variable} (HTTP {status})",
                    name=self.name,
                    variable=KEY_VARIABLE,
                    status=reply.status,
                )
            )
        if reply.status == 422 and self._options:
            raise UserError(
                Message(
                    "{name} refuses the request (HTTP 422): check the codes of search_lang and country", name=self.name
                )
            )
        content = api.content_of(self.name, reply)
        results = api.results_of(_nested(content, "web", "results"), "description")
        return ResultPage(results, bool(_nested(content, "query", "more_results_available")) and page < _LAST_PAGE)

    def _ask(self, query: str, page: int) -> Reply:
        words = " ".join(query.split()[:50])[:400]
        parameters = {"q": words, "count": "20", "offset": str(page - 1), "text_decorations": "false"}
        language, country = market_of(words)
        if chosen := self._options.get("search_lang", "").lower():
            language, country = chosen, country if chosen == language else "ALL"
        parameters |= {"search_lang": language, "country": self._options.get("country", country).upper()}
        return api.get(self.name, self._endpoint, parameters, {"X-Subscription-Token": self._key})

    def _wait_for(self, reply: Reply) -> int:
        """The headers list one figure for the one-second window and one for the month's."""
        resets = _numbers(reply.headers.get("X-RateLimit-Reset", "")) or [1]
        remaining = _numbers(reply.headers.get("X-RateLimit-Remaining", ""))
        limits = _numbers(reply.headers.get("X-RateLimit-Limit", "")) or [1] * len(resets)
        # A limit of 0 stands for none.
        spent = [reset for reset, left, limit in zip(resets, remaining, limits, strict=False) if limit and not left]
        wait = max(spent, default=resets[0])
        if wait > api.LONGEST_WAIT_SECONDS:
            raise UserError(
                Message(
                    "{name} has used up its quota (HTTP 429): it renews in {wait:.1f} hours",
                    name=self.name,
                    wait=wait / 3600,
                )
            )
        return max(wait, 1)


def _nested(content: dict[str, object], part: str, field: str) -> object:
    """A reply without results has no `web` part at all."""
    found = content.get(part)
    return found.get(field) if isinstance(found, dict) else None


def _numbers(header: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,12}", header)]
