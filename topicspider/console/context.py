"""What the current request is about: its workspace, crawl and database, what was typed, and where it came from."""

from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, Flask, abort, current_app, g, request
from werkzeug.routing import IntegerConverter

from topicspider.console.services.workspace import Crawl, Workspace
from topicspider.store import Store

_LARGEST_NUMBER = 2**31 - 1000


class _Id(IntegerConverter):
    regex = r"\d{1,15}"  # a longer one would overflow in the database


def install(app: Flask, served: Workspace) -> None:
    app.config["WORKSPACE"] = served
    app.url_map.converters["int"] = _Id
    app.url_value_preprocessor(_take_crawl)
    app.url_defaults(_supply_crawl)
    app.teardown_request(close_stores)
    app.jinja_env.globals.update(workspace=workspace, crawl=crawl)


def crawl_views(name: str) -> Blueprint:
    return Blueprint(name, __name__, url_prefix="/crawls/<crawl>")


def workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def crawl() -> Crawl:
    if "crawl" not in g:
        g.crawl = workspace().crawls().get(g.crawl_name) or abort(404)
    return g.crawl


def store(of: Crawl | None = None) -> Store:
    """Stays open until the request ends."""
    of, opened = of or crawl(), g.setdefault("stores", {})
    if of not in opened:
        opened[of] = of.open()
    return opened[of]


def number(name: str, default: int = 0) -> int:
    """A count or a version from the query or the form."""
    return min(max(request.values.get(name, default, type=int), 0), _LARGEST_NUMBER)


def typed(name: str) -> str:
    return request.values.get(name, "").replace("\r\n", "\n").replace("\0", "").strip()


def _take_crawl(endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values and "crawl" in values:
        g.crawl_name = values.pop("crawl")


def _supply_crawl(endpoint: str, values: dict[str, Any]) -> None:
    if "crawl_name" in g and current_app.url_map.is_endpoint_expecting(endpoint, "crawl"):
        values.setdefault("crawl", g.crawl_name)


def close_stores(error: BaseException | None = None) -> None:
    for opened in g.pop("stores", {}).values():
        opened.close()


def local_address(address: str) -> str:
    """`address` if it is a path on this console, else the front page."""
    is_local = address.startswith("/") and not address.startswith("//") and "\\" not in address
    return address if is_local and address.isprintable() else "/"


def came_from() -> str:
    try:
        parts = urlsplit(request.referrer or "")
    except ValueError:
        return "/"
    return local_address(f"{parts.path}?{parts.query}".rstrip("?"))


def with_query(**changes: object) -> str:
    """This page with other parameters. An empty one is left out."""
    wanted = request.args.to_dict() | {"token": None} | changes
    return "?" + urlencode({name: value for name, value in wanted.items() if value})
