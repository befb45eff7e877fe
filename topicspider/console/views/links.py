"""Exploring the link graph and the crawl tree."""

from flask import abort, render_template

from topicspider.console.context import crawl_views, number, store
from topicspider.console.screens import crawl_screen
from topicspider.results.graph.leaders import Leaders
from topicspider.results.why import explain

views = crawl_views("links")

_DRAWN = 14
_BRANCHES = 100


@views.get("/links")
def overview() -> str:
    return crawl_screen("links.html", "links")


@views.get("/links/leaders")
def leaders() -> str:
    """Loaded after the rest of the screen, as ranking a large graph takes seconds."""
    ranked = Leaders(store())
    hubs, authorities = ranked.hubs_and_authorities(_DRAWN)
    return render_template("leaders.html", central=ranked.by_topic_rank(_DRAWN), hubs=hubs, authorities=authorities)


@views.get("/links/<int:url_id>")
def around(url_id: int) -> str:
    if not store().browsing.has_url(url_id):
        abort(404)
    neighbours, limit = store().neighbours, min(number("show", _DRAWN), 3000)
    [centre] = neighbours.named([url_id])
    return crawl_screen(
        "around.html",
        "links",
        centre=centre,
        inward=neighbours.linking_to(url_id, limit),
        outward=neighbours.linked_from(url_id, limit),
        limit=limit,
        why=None if centre.verdict else explain(store(), centre.url),
    )


@views.get("/tree")
def tree() -> str:
    return crawl_screen("tree.html", "links", **_branches(None))


@views.get("/tree/<int:url_id>")
def branch(url_id: int) -> str:
    return render_template("branches.html", **_branches(url_id or None))


def _branches(url_id: int | None) -> dict[str, object]:
    neighbours, offset = store().neighbours, number("from")
    found = neighbours.branches(url_id, _BRANCHES + 1, offset)
    return {
        "parent_id": url_id or 0,
        "branches": found[:_BRANCHES],
        "counts": neighbours.branch_counts([one.id for one in found]),
        "next_offset": offset + _BRANCHES if len(found) > _BRANCHES else None,
    }
