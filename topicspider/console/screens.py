"""Renders the screens that belong to a crawl, under its header."""

from typing import Any

from flask import abort, g, render_template

from topicspider.console.context import crawl, store
from topicspider.console.services.recropping import catch_up
from topicspider.console.services.starting import remembered_options
from topicspider.console.services.status import Status, status_of


def status() -> Status:
    if "status" not in g:
        g.status = status_of(crawl(), store())
    return g.status


def crawl_screen(template: str, tab: str, **values: Any) -> str:
    options = remembered_options(crawl())
    values |= {"needs_password": "username" in options, "max_pages": options["max_pages"]}
    values |= {"tab": tab, "status": status(), "is_cropping": bool(catch_up())}
    return render_template(template, **values)


def page_or_404(url_id: int) -> dict[str, Any]:
    return store().pages.record(url_id) or abort(404)
