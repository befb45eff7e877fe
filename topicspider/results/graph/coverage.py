"""Compares what a crawl found with another crawl, a link map or a list of URLs."""

import csv
from array import array
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from topicspider.analysis.urls import normalise
from topicspider.analysis.urls.seeds import read_seeds
from topicspider.errors import UserError
from topicspider.results.graph import LinkGraph
from topicspider.results.graph.rank import Adjacency, pagerank
from topicspider.store import Store, may_exist, open_store, printable
from topicspider.store.frontier.urls import HELD, UNFOLLOWED

_UNFETCHED = {HELD: "beyond the scope or the depth", UNFOLLOWED: "only linked with nofollow"}
_HEADER_LINES = 10


@dataclass
class Gap:
    """The pages of one side that the other lacks."""

    count: int
    covered: float  # the share of this side's pages that the other has
    covered_by_rank: float  # the same, with each page weighted by its PageRank
    reasons: dict[str, int]  # why the other lacks them; empty unless it is a crawl
    important: list[dict[str, Any]]


@dataclass
class Coverage:
    pages: int
    other_pages: int
    shared: int
    missed: Gap  # by this crawl
    missed_by_other: Gap


def compare(store: Store, other: str, count: int) -> Coverage:
    ours = _found_by(store)
    if may_exist(other):
        with open_store(other) as other_store:
            return _coverage(ours, _found_by(other_store), store, other_store, count)
    path = Path(other).expanduser()
    if not path.is_file():
        raise UserError(f"{printable(other)} is neither a crawl, nor a link map or a file of URLs")
    try:
        separator = _link_map_separator(path)
        theirs = _read_link_map(path, separator) if separator else dict.fromkeys(read_seeds(str(path)), 1.0)
    except (OSError, csv.Error) as error:
        raise UserError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    return _coverage(ours, theirs, store, None, count)


def _coverage(
    ours: dict[str, float], theirs: dict[str, float], store: Store, other: Store | None, count: int
) -> Coverage:
    missed, missed_by_other = _gap(theirs, ours, store, count), _gap(ours, theirs, other, count)
    return Coverage(len(ours), len(theirs), len(theirs) - missed.count, missed, missed_by_other)


def _gap(has: dict[str, float], lacks: dict[str, float], lacking_store: Store | None, count: int) -> Gap:
    missing = sorted((url for url in has if url not in lacks), key=lambda url: -has[url])
    reasons = _why_missing(lacking_store, missing) if lacking_store else {}
    return Gap(
        count=len(missing),
        covered=1 - len(missing) / (len(has) or 1),
        covered_by_rank=max(0, 1 - sum(has[url] for url in missing) / (sum(has.values()) or 1)),
        reasons=dict(Counter(reasons.values()).most_common()),
        important=[{"url": url, "reason": reasons.get(url)} for url in missing[:count]],
    )


def _why_missing(store: Store, urls: list[str]) -> dict[str, str]:
    reasons = dict.fromkeys(urls, "no link to it was seen")
    for start in range(0, len(urls), 1000):
        ids = store.graph.ids_of(urls[start : start + 1000])
        for page in store.graph.describe(list(ids.values())).values():
            reasons[page["url"]] = page["reason"] or _UNFETCHED.get(page["state"], "still queued")
    return reasons


def _found_by(store: Store) -> dict[str, float]:
    with store.snapshot():
        links = LinkGraph.load(store)
        return {url: links.rank_of(url_id) for url_id, url in store.graph.found_urls()}


def _link_map_separator(path: Path) -> str | None:
    """None unless the file's first row has two addresses. A spreadsheet may have changed the tabs between them."""
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        first = next((line for line in islice(lines, _HEADER_LINES) if "://" in line), "")
    return next((separator for separator in "\t;," if len(_addresses(first, separator)) == 2), None)


def _addresses(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator)) if '"' in line else line.split(separator)
    return [cell.strip() for cell in cells if "://" in cell]


def _read_link_map(path: Path, separator: str) -> dict[str, float]:
    """Line by line, since a link map can be far larger than the files that people type."""
    nodes: dict[str, int] = {}
    spellings: dict[str, int] = {}
    ends = array("i")
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if "://" not in line or line.startswith("#"):
                continue
            try:
                source, target = _addresses(line, separator)
                for spelling in (source, target):
                    if spelling not in spellings:
                        spellings[spelling] = nodes.setdefault(normalise(spelling), len(nodes))
                    ends.append(spellings[spelling])
            except ValueError:
                raise UserError(f"{path}, line {number}: a link map has two valid addresses a line") from None
    pairs = np.frombuffer(ends, np.intc).reshape(-1, 2)
    return dict(zip(nodes, pagerank(Adjacency.of_edges(pairs[:, 0], pairs[:, 1], len(nodes))).tolist(), strict=True))
