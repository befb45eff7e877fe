"""Shows crawled HTML: without scripts, styles or addresses, and under a policy that would stop any that were left."""

import nh3
from flask import Response, render_template
from markupsafe import Markup

from topicspider.tasks.induce.pointing import NUMBER_ATTRIBUTE

_TAGS = (nh3.ALLOWED_TAGS | {"main", "section", "address", "tfoot", "label", "font"}) - {"area", "map"}
_DROPPED_WHOLE = {"script", "style", "title", "template", "textarea", "select", "svg", "iframe", "noframes", "noembed"}
_ATTRIBUTES = {"*": {NUMBER_ATTRIBUTE, "lang", "dir"}, "img": {"alt"}, "td": {"colspan", "rowspan"}}
_ATTRIBUTES["th"] = _ATTRIBUTES["td"]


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
