"""Link analysis as lines for a terminal."""

from collections.abc import Iterable, Iterator
from typing import Any

from topicspider.items import KEPT
from topicspider.results.graph.coverage import Coverage, Gap
from topicspider.wording.terminal import plain

_LISTS = {
    "pagerank": "Top pages by PageRank",
    "topic_pagerank": "Top kept pages by topic-weighted PageRank",
    "hubs": "Hubs: they link to many good pages, and make good seeds",
    "authorities": "Authorities: good hubs link to them",
}
_DEEPEST_INDENT = 40


def overview(found: dict[str, Any]) -> Iterator[str]:
    yield f"{found['links']:,} links between {found['urls']:,} URLs, of which {found['pages']:,} have an outcome."
    for name, heading in _LISTS.items():
        yield f"\n{heading}"
        yield from [f"  {page['value']:.5f}  {_page(page)}" for page in found[name]] or ["  none"]
    yield "\nHosts\n     pages     kept   failed  mean score"
    for host in found["hosts"]:
        counts = "".join(f"{host[name]:9,}" for name in ("pages", "kept", "failed"))
        yield f" {counts}{host['mean_score'] or 0:12.2f}  {plain(host['host'])}"
    yield "\nBroken links (--broken lists all)"
    yield from (f"  {line}" for line in broken_links(found["broken_links"]))
    yield "\nThe start of the crawl tree (--tree shows all)"
    yield from (f"  {line}" for line in tree(found["tree"]))


def broken_links(links: list[dict[str, Any]]) -> Iterator[str]:
    if not links:
        yield "No link that was followed is broken."
    for link in links:
        yield f"{plain(link['url'])}  ({plain(link['reason'] or 'failed')})"
        yield from (f"    on {plain(url)}" for url in link["linked_from"])
        if more := link["link_count"] - len(link["linked_from"]):
            yield f"    and {more:,} more"


def tree(pages: Iterable[dict[str, Any]]) -> Iterator[str]:
    for page in pages:
        level = f"[{page['level']}] " if page["level"] > _DEEPEST_INDENT else ""
        yield f"{'  ' * min(page['level'], _DEEPEST_INDENT)}{level}{_page(page)}"


def coverage(found: Coverage, name: str, other_name: str) -> Iterator[str]:
    yield f"{name} has {found.pages:,} pages and {other_name} has {found.other_pages:,}; both have {found.shared:,}."
    yield from _gap(found.missed, name, other_name)
    yield from _gap(found.missed_by_other, other_name, name)


def _gap(gap: Gap, lacking: str, having: str) -> Iterator[str]:
    shares = f"{gap.covered:.1%} of {having} ({gap.covered_by_rank:.1%} by rank)"
    yield f"\n{lacking} covers {shares}, and lacks {gap.count:,}."
    yield from (f"  {count:7,}  {plain(reason)}" for reason, count in list(gap.reasons.items())[:8])
    if gap.important:
        yield "  The most important:"
    for page in gap.important:
        yield f"    {plain(page['url'])}" + (f"  ({plain(page['reason'])})" if page["reason"] else "")


def _page(page: dict[str, Any]) -> str:
    title = f"{plain(page['title'], 60)}  " if page["title"] else ""
    verdict = "" if page["verdict"] == KEPT else f"  ({page['verdict'] or 'not fetched'})"
    return f"{title}{plain(page['url'])}{verdict}"
