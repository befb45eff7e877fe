"""Renders the screens that belong to a crawl, and the frames that show crawled HTML."""

from typing import Any

import nh3
from flask import Response, abort, g, render_template
from markupsafe import Markup

from topicspider.console.context import crawl, store
from topicspider.console.services.recropping import catch_up
from topicspider.console.services.starting import remembered_options
from topicspider.console.services.status import Status, status_of
from topicspider.tasks.induce.pointing import NUMBER_ATTRIBUTE

_TAGS = (nh3.ALLOWED_TAGS | {"main", "section", "address", "tfoot", "label", "font"}) - {"area", "map"}
_DROPPED_WHOLE = {"script", "style", "title", "template", "textarea", "select", "svg", "iframe", "noframes", "noembed"}
_ATTRIBUTES = {"*": {NUMBER_ATTRIBUTE, "lang", "dir"}, "img": {"alt"}, "td": {"colspan", "rowspan"}}
_ATTRIBUTES["th"] = _ATTRIBUTES["td"]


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


def inert_page(html: str) -> Response:
    """The frame keeps the console's origin, so that the page around it can see what is clicked."""
    clean = nh3.clean(
        html, tags=_TAGS, clean_content_tags=_DROPPED_WHOLE, attributes=_ATTRIBUTES, link_rel=None, url_schemes=set()
    )
    response = Response(render_template("frame.html", content=Markup(clean)))
    response.headers["Content-Security-Policy"] = (
        "sandbox allow-same-origin; default-src 'none'; style-src 'self'; form-action 'none'; base-uri 'none';"
        " frame-ancestors 'self'"
    )
    return response
