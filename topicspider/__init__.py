"""A focused web crawler. `extract` reads one page without crawling."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicspider.analysis.extraction import extract

__all__ = ["extract"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Scrapy imports this package for every command, and most of them need no model.
    if name == "extract":
        from topicspider.analysis.extraction import extract

        return extract
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
