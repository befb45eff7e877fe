"""Places the nodes of a small graph so that linked ones lie close together."""

import numpy as np

_ROUNDS = 200
_GRAVITY = 1.2  # keeps unconnected parts in the picture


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
