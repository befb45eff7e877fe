"""The parts that the figures are made of: bars, axes and legends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from topicspider.results.report.svg import ACCENT, MUTED, element, picture, shortened, text, tooltip, width_of

WIDTH, HEIGHT = 480, 240
LEFT, RIGHT, TOP, BOTTOM = 48, WIDTH - 20, 30, HEIGHT - 40  # the edges of a plot
_ROW = 24


class Bar(NamedTuple):
    label: str
    value: int
    note: str
    colour: str = ACCENT
    whole: int = 0  # drawn faintly behind the value


def bars(kind: str, label: str, rows: Sequence[Bar]) -> Markup:
    start = min(180.0, max(width_of(row.label) for row in rows) + 8) + 10
    room = WIDTH - start - max(width_of(row.note) for row in rows) - 14
    scale = room / max(1, *(max(row.value, row.whole) for row in rows))
    parts = []
    for number, row in enumerate(rows):
        y, shape = number * _ROW + 16, {"x": start, "y": number * _ROW + 4, "height": 16, "rx": 3}
        line = (
            tooltip(f"{row.label}: {row.note}"),
            text(start - 10, y, shortened(row.label, start - 10), "end"),
            element("rect", width=row.whole * scale, fill=MUTED, opacity=0.35, class_="whole", **shape),
            element("rect", width=max(row.value * scale, 2 * bool(row.value)), fill=row.colour, class_="bar", **shape),
            text(start + max(row.value, row.whole) * scale + 8, y, row.note, opacity=0.7),
        )
        parts.append(element("g", *line))
    return picture(kind, label, WIDTH, len(rows) * _ROW, parts)


def axes(x_ticks: dict[float, str], y_ticks: dict[float, str], x_name: str) -> Iterator[Markup]:
    """A tick's key is its place along the axis, from 0 to 1."""
    for share, label in y_ticks.items():
        y = y_at(share)
        yield element("path", d=f"M{LEFT} {y:.1f}H{RIGHT}", stroke="currentColor", opacity=0.12 if share else 0.4)
        yield text(LEFT - 6, y + 4, label, "end", opacity=0.7)
    for share, label in x_ticks.items():
        yield text(x_at(share), BOTTOM + 16, label, "middle", opacity=0.7)
    yield text(x_at(0.5), BOTTOM + 34, x_name, "middle", opacity=0.7)


def legend(colours: dict[str, str], x: float = LEFT) -> Iterator[Markup]:
    for name, colour in colours.items():
        yield element("circle", cx=x + 5, cy=10, r=5, fill=colour)
        yield text(x + 15, 14, name)
        x += width_of(name) + 34


def round_ticks(most: int) -> dict[float, str]:
    """Up to six round numbers from 0 to `most`."""
    steps = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
    step = next(step for step in steps if most <= step * 5)
    return {value / most: f"{value:,}" for value in range(0, most + 1, step)}


def x_at(share: float) -> float:
    return LEFT + share * (RIGHT - LEFT)


def y_at(share: float) -> float:
    return BOTTOM - share * (BOTTOM - TOP)
