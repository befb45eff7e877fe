"""A picture of the part of the link graph that matters: the best pages, and those that led to them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from topicspider.items import KEPT
from topicspider.results.report.charts import legend
from topicspider.results.report.svg import ACCENT, MUTED, element, picture, shortened, text, tooltip, width_of
from topicspider.store import Store
from topicspider.wording.catalogues import gettext

_WIDTH, _HEIGHT, _MARGIN = 1000, 560, 44
_BEST, _MOST_NODES, _LINKS_A_PAGE, _LABELS = 80, 120, 2, 36
_ROUNDS = 200
_GRAVITY = 1.2  # keeps unconnected parts in the picture


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    page: dict[str, Any]


def network(store: Store, language: str) -> Markup | None:
    """A dot's area follows the number of the picture's pages that link to it."""
    pages = _pages(store)
    if not pages:
        return None
    edges = store.graph.edges_among(list(pages))
    in_degree = Counter(target for _, target in edges)
    number_of = {url_id: number for number, url_id in enumerate(pages)}
    drawn = [(number_of[source], number_of[target]) for source, target in _telling(edges, pages, in_degree)]
    most, dots = max(in_degree.values(), default=1), []
    for (x, y), page in zip(layout(len(pages), drawn).tolist(), pages.values(), strict=True):
        place = (2 * _MARGIN + x * (_WIDTH - 4 * _MARGIN), _MARGIN + y * (_HEIGHT - 2 * _MARGIN))
        dots.append(Dot(*place, 3.5 + 7.5 * math.sqrt(in_degree[page["id"]] / most), page))
    lines = "".join(f"M{dots[a].x:.0f} {dots[a].y:.0f}L{dots[b].x:.0f} {dots[b].y:.0f}" for a, b in drawn)
    parts = [element("path", d=lines, stroke=MUTED, opacity=0.45, fill="none", class_="links")]
    for dot in dots:
        note = tooltip(f"{dot.page['title'] or ''}\n{dot.page['url']}".strip())
        colour = ACCENT if dot.page["verdict"] == KEPT else MUTED
        shape = {"cx": dot.x, "cy": dot.y, "r": dot.radius, "opacity": 0.9}
        parts.append(element("circle", note, fill=colour, data_id=dot.page["id"], **shape))
    parts += [*_labels(dots), *legend({gettext("kept", language): ACCENT, gettext("not kept", language): MUTED}, 0)]
    return picture("network", gettext("Link graph", language), _WIDTH, _HEIGHT, parts)


def _pages(store: Store) -> dict[int, dict[str, Any]]:
    pages: dict[int, dict[str, Any]] = {}
    ids = store.figures.best_ids(_BEST)
    while ids := ids[: _MOST_NODES - len(pages)]:
        pages |= store.graph.describe(ids)
        ids = sorted({page["parent_id"] for page in pages.values() if page["parent_id"]} - pages.keys())
    return dict(sorted(pages.items()))


def _telling(edges: list[Any], pages: dict[int, dict[str, Any]], in_degree: Counter[int]) -> Iterator[tuple[int, int]]:
    """The crawl tree, and each page's least common links. With its menus drawn, every site is a ball of wool."""
    others = defaultdict(list)
    for source, target in edges:
        if pages[target]["parent_id"] == source:
            yield source, target
        else:
            others[source].append(target)
    for source, targets in others.items():
        yield from ((source, target) for target in sorted(targets, key=in_degree.__getitem__)[:_LINKS_A_PAGE])


def _labels(dots: list[Dot]) -> Iterator[Markup]:
    """For the largest dots first, leaving out a label that would cover another."""
    placed: list[tuple[float, float, float]] = []
    for dot in sorted(dots, key=lambda dot: -dot.radius):
        words = shortened(dot.page["title"] or dot.page["url"].rstrip("/").rpartition("/")[2], 150)
        y, half = dot.y - dot.radius - 4, width_of(words) / 2 + 6
        if len(placed) < _LABELS and all(abs(y - b) > 16 or abs(dot.x - a) > half + other for a, b, other in placed):
            placed.append((dot.x, y, half))
            yield text(dot.x, y, words, "middle", class_="label", pointer_events="none")


def layout(size: int, edges: list[tuple[int, int]]) -> np.ndarray:
    """An (x, y) between 0 and 1 for each node, by Fruchterman and Reingold's forces. The same for the same graph."""
    linked = np.zeros((size, size))
    for source, target in edges:
        linked[source, target] = linked[target, source] = 1
    degree = np.maximum(linked.sum(axis=1), 1)
    linked /= np.sqrt(np.minimum.outer(degree, degree))  # or densely linked nodes would collapse into a dot
    chance, spacing = np.random.default_rng(0), size**-0.5
    points = chance.random(size) + 1j * chance.random(size)
    for longest_step in np.linspace(0.1, 0.002, _ROUNDS):
        apart = points[:, None] - points
        distance = np.maximum(np.abs(apart), 0.005)
        force = (apart * (spacing**2 / distance**2 - linked * distance / spacing)).sum(axis=1)
        force -= _GRAVITY * (points - points.mean())
        points += force * np.minimum(1, longest_step / np.maximum(np.abs(force), 1e-9))
    places = np.column_stack([points.real, points.imag])
    span = np.ptp(places, axis=0)
    return np.where(span > 1e-9, (places - places.min(axis=0)) / np.maximum(span, 1e-9), 0.5)
