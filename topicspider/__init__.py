"""A focused web crawler. `crawl` runs a crawl, `open_crawl` reads one, and `extract` reads a single page."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from topicspider.errors import UserError

if TYPE_CHECKING:
    from topicspider.analysis.extraction import extract
    from topicspider.api.reading import Crawl, Record, open_crawl
    from topicspider.api.running import crawl, crawl_async

__all__ = ["Crawl", "Record", "UserError", "crawl", "crawl_async", "extract", "open_crawl"]
__version__ = "0.2.0"

_HOMES = {
    "extract": "analysis.extraction",
    **dict.fromkeys(("Crawl", "Record", "open_crawl"), "api.reading"),
    **dict.fromkeys(("crawl", "crawl_async"), "api.running"),
}


def __getattr__(name: str) -> Any:
    # Scrapy imports this package for every command, and most of them need no model.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
