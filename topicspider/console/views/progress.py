"""Watching a crawl."""

from topicspider.console.context import crawl_views, store
from topicspider.console.language import language
from topicspider.console.screens import crawl_screen
from topicspider.console.services.status import MOST_COUNTED
from topicspider.results.report import figures

views = crawl_views("progress")


@views.get("/progress")
def watch() -> str:
    return crawl_screen(
        "progress.html",
        "progress",
        latest=store().browsing.latest(8),
        runs=store().runs.history(8),
        parked=list(store().hosts.parked().items())[:8],
        most_counted=MOST_COUNTED,
    )


@views.get("/figures/<any(harvest, scores, keywords, hosts, link_graph):name>")
def figure(name: str) -> str:
    """Each reads the whole crawl, so it comes after the screen that shows it."""
    return getattr(figures, name)(store(), language())
