"""The figures of a crawl, each a function of the store and a language ("en" or "zh") that returns inline SVG."""

import math

import numpy as np
from markupsafe import Markup

from topicspider.items import FAILED, KEPT, MERGED
from topicspider.results.report.charts import (
    BOTTOM,
    HEIGHT,
    TOP,
    WIDTH,
    Bar,
    axes,
    bars,
    legend,
    round_ticks,
    x_at,
    y_at,
)
from topicspider.results.report.network import network
from topicspider.results.report.svg import ACCENT, ALERT, MARKER, MUTED, element, picture, text, tooltip
from topicspider.store import Store
from topicspider.wording.catalogues import gettext
from topicspider.wording.messages import N_

_POINTS = 80
_LEAST_WINDOW = 20  # pages behind each point of the recent harvest
_BINS_A_DOUBLING = 3
_ROWS = 12
_VERDICTS = N_("kept"), N_("irrelevant"), N_("duplicate"), N_("merged"), N_("redirect"), N_("skipped"), N_("failed")


def harvest(store: Store, language: str = "en") -> Markup:
    label, marks = gettext("Harvest over time", language), store.figures.harvest()
    if not marks:
        return _empty(label, language)
    kept = np.cumsum(np.frombuffer(f"0{marks}".encode(), np.uint8) == ord("1"))
    ends = np.unique(np.linspace(1, len(marks), _POINTS).round().astype(int))
    starts = np.maximum(ends - max(_LEAST_WINDOW, len(marks) // 25), 0)
    recent = _curve(ends / len(marks), (kept[ends] - kept[starts]) / (ends - starts))
    overall = _curve(ends / len(marks), kept[ends] / ends)
    stroke = {"fill": "none", "stroke_width": 2, "stroke_linejoin": "round"}
    percents = {quarter / 4: f"{quarter * 25}%" for quarter in range(5)}
    parts = [
        *axes(round_ticks(len(marks)), percents, gettext("pages fetched", language)),
        element("path", d=f"{recent}V{BOTTOM}H{x_at(0)}Z", fill=ACCENT, opacity=0.14),
        element("path", d=recent, stroke=ACCENT, class_="recent", **stroke),
        element("path", d=overall, stroke=MARKER, class_="overall", **stroke),
        *legend({gettext("recent pages", language): ACCENT, gettext("all so far", language): MARKER}),
    ]
    return picture("harvest", f"{label}: {kept[-1]:,} / {len(marks):,}", WIDTH, HEIGHT, parts)


def verdicts(store: Store, language: str = "en") -> Markup:
    label, counts = gettext("Verdicts", language), store.pages.counts()
    colours, total = {KEPT: ACCENT, MERGED: ACCENT, FAILED: ALERT}, sum(counts.values())
    rows = [
        Bar(gettext(verdict, language), count, f"{count:,} · {count / total:.0%}", colours.get(verdict, MUTED))
        for verdict in _VERDICTS
        if (count := counts.get(verdict))
    ]
    return bars("verdicts", label, rows) if rows else _empty(label, language)


def scores(store: Store, language: str = "en") -> Markup:
    """Scores span orders of magnitude, so the scale is logarithmic. The threshold is the edge between two bars."""
    label, values = gettext("Distribution of scores", language), np.array(store.figures.scores())
    if not len(values):
        return _empty(label, language)
    threshold = store.state.get("topic", {}).get("threshold", 0)
    edges = _score_edges(threshold or 1, values.max())
    counts = np.histogram(np.maximum(values, 0), edges)[0].tolist()
    step, most = 1 / len(counts), max(counts)
    every = _BINS_A_DOUBLING * math.ceil(len(counts) / 27)
    x_ticks = {number * step: f"{edges[number]:.3g}" for number in range(0, len(edges), every)}
    parts = list(axes(x_ticks, round_ticks(most), gettext("score", language)))
    for number, count in enumerate(counts):
        height = max(BOTTOM - y_at(count / most), 1.5 * bool(count))
        shape = {
            "x": x_at(number * step) + 1,
            "y": BOTTOM - height,
            "width": x_at(step) - x_at(0) - 2,
            "height": height,
        }
        note = tooltip(f"{edges[number]:.3g} – {edges[number + 1]:.3g}: {count:,}")
        parts.append(element("rect", note, fill=ACCENT if edges[number] >= threshold else MUTED, rx=2, **shape))
    x = x_at(edges.index(threshold) * step)
    parts.append(element("path", d=f"M{x:.1f} {TOP - 10}V{BOTTOM}", stroke=MARKER, stroke_width=2, class_="threshold"))
    parts.append(text(x, TOP - 16, gettext("threshold", language) + f" {threshold:g}", "middle", fill=MARKER))
    return picture("scores", label, WIDTH, HEIGHT, parts)


def keywords(store: Store, language: str = "en") -> Markup:
    label, counts = gettext("Keywords", language), store.figures.keyword_counts()
    for keyword in store.state.get("topic", {}).get("keywords", []):
        if not keyword.get("excluded"):
            counts[keyword["text"]] += 0  # one that no page has is worth seeing too
    rows = [Bar(keyword, count, f"{count:,}") for keyword, count in counts.most_common(_ROWS)]
    return bars("keywords", label, rows) if rows else _empty(label, language)


def hosts(store: Store, language: str = "en") -> Markup:
    label, rows = gettext("Hosts", language), []
    for host in store.graph.hosts(_ROWS):
        name = host["host"].partition("://")[2] or host["host"]
        rows.append(Bar(name, host["kept"], f"{host['kept']:,} / {host['pages']:,}", whole=host["pages"]))
    return bars("hosts", label, rows) if rows else _empty(label, language)


def link_graph(store: Store, language: str = "en") -> Markup:
    return network(store, language) or _empty(gettext("Link graph", language), language)


def _score_edges(middle: float, highest: float) -> list[float]:
    """The first bar reaches down to 0, and the last one up to the highest score."""
    doublings = min(max(math.log2(max(highest, middle) / middle), 1), 12)
    steps = range(1 - 4 * _BINS_A_DOUBLING, int(doublings * _BINS_A_DOUBLING) + 2)
    edges = [0, *(middle * 2 ** (step / _BINS_A_DOUBLING) for step in steps)]
    return [*edges[:-1], max(edges[-1], float(highest))]


def _curve(xs: np.ndarray, ys: np.ndarray) -> str:
    return "M" + "L".join(f"{x_at(x):.1f} {y_at(y):.1f}" for x, y in zip([0, *xs], [ys[0], *ys], strict=True))


def _empty(label: str, language: str) -> Markup:
    return picture(
        "empty", label, WIDTH, 48, [text(WIDTH / 2, 28, gettext("Nothing yet", language), "middle", opacity=0.6)]
    )
