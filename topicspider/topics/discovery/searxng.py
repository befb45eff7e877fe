"""SearXNG, the metasearch engine that anyone can host: https://docs.searxng.org/dev/search_api"""

import re
import time
from urllib.parse import parse_qsl

from topicspider.analysis.urls import try_resolve
from topicspider.errors import UserError
from topicspider.net.client import Reply
from topicspider.topics.discovery import api
from topicspider.topics.discovery.results import ResultPage
from topicspider.wording.messages import Message

# At the start of a word these choose an engine, a language or a timeout, or redirect to another site.
_COMMAND = re.compile(r"(?<!\S)[!:<]+")
_ACCEPT = "application/json, text/html;q=0.9"  # its limiter refuses a client that does not accept HTML


class Searxng:
    def __init__(self, url: str) -> None:
        address, _, query = url.strip().partition("#")[0].partition("?")
        public = try_resolve(address)
        if public is None:
            raise UserError(
                Message("search=searxng: needs the instance's address, as in searxng:http://localhost:8080")
            )
        self.name = f"SearXNG at {public}"
        self._endpoint = address.rstrip("/").removesuffix("/search") + "/search"
        self._parameters = dict(parse_qsl(query))  # such as language or time_range

    def search(self, query: str, page: int) -> ResultPage:
        reply = self._ask(query, page)
        wait = reply.headers.get("Retry-After", "")
        if reply.status in (429, 503) and wait.isdecimal() and int(wait) <= api.LONGEST_WAIT_SECONDS:
            time.sleep(int(wait))
            reply = self._ask(query, page)
        if reply.status == 403:
            raise UserError(
                Message(
                    "{name} refuses JSON (HTTP 403): add json to search.formats in its settings.yml", name=self.name
                )
            )
        if reply.status == 429:
            raise UserError(
                Message(
                    "{name} refuses us (HTTP 429): its limiter allows 4 an hour, and none to a blocked address;"
                    " add yours to pass_ip in its limiter.toml, or turn server.limiter off in its settings.yml",
                    name=self.name,
                )
            )
        content = api.content_of(self.name, reply)
        if not isinstance(content.get("results"), list):
            raise UserError(
                Message("{name} did not answer with search results: is that the right address?", name=self.name)
            )
        failures = content.get("unresponsive_engines")
        names = api.one_line(str(failures))[:200]
        note = Message("engines that did not answer it: {names}", names=names) if failures else ""
        # The reply has no total: only an empty page says that there are no more.
        return ResultPage(api.results_of(content["results"], "content"), bool(content["results"]), note)

    def _ask(self, query: str, page: int) -> Reply:
        parameters = {**self._parameters, "q": _COMMAND.sub("", query), "format": "json", "pageno": str(page)}
        return api.get(self.name, self._endpoint, parameters, {"Accept": _ACCEPT})
