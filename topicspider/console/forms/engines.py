"""The search engines that a form may choose from."""

import os

from topicspider.analysis.urls.seeds import typed_url
from topicspider.console.context import typed, workspace
from topicspider.console.language import _
from topicspider.errors import UserError
from topicspider.store import is_shared
from topicspider.topics.discovery.brave import KEY_VARIABLE


def engine_choices() -> dict[str, str]:
    choices = {"searxng": _("A SearXNG server")}
    if os.environ.get(KEY_VARIABLE):
        choices["brave"] = "Brave Search"
    return choices | {f"index:{name}": _("The crawl {name}", name=name) for name in _local_crawls()}


def chosen_engine() -> str:
    """As the `search` argument has it; empty for none."""
    choice = typed("engine")
    if not choice:
        return ""
    if choice not in engine_choices():
        raise UserError(_("Choose where to search."))
    if choice == "searxng":
        if not typed("searxng"):
            raise UserError(_("Give the address of the SearXNG server."))
        return f"searxng:{typed_url(typed('searxng'))}"
    return choice if choice == "brave" else f"index:{_local_crawls()[choice.removeprefix('index:')]}"


def _local_crawls() -> dict[str, str]:
    """The argument is stored with the crawl, and a database's address may hold a password."""
    return {name: crawl.out for name, crawl in workspace().crawls().items() if not is_shared(crawl.out)}
