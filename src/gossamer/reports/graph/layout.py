"""Geometry for a small graph, given as a dense symmetric matrix. The same graph always gets the same layout."""

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path

from gossamer.reports.graph.measures import Vector

_STEPS = 200
_MARGIN = 50
_GAP = 5


def strongest_pairs(links: Vector) -> Vector:
    """A backbone: the strongest spanning forest, and each node's two closest ties.

    Strength is relative to both ends' totals, so that a link which every page has is a weak one.
    """
    scale = np.sqrt(np.maximum(links.sum(axis=1), 1))
    strength = links / np.outer(scale, scale)
    kept = minimum_spanning_tree(np.where(links > 0, 2 - strength, 0)).toarray() > 0
    np.put_along_axis(kept, np.argsort(-strength, axis=1, kind="stable")[:, :2], True, axis=1)
    return np.asarray((kept | kept.T) & (links > 0))


def communities(joined: Vector, most: int) -> Vector:
    """A label for each node, by merging the two groups that raise modularity most until no two do.

    Joined groups go on merging while there are more than `most`.
    """
    labels = np.arange(len(joined))
    between = joined / max(joined.sum(), 1)
    while True:
        totals = between.sum(axis=1)
        gain = np.where(np.triu(between, 1) > 0, between - np.outer(totals, totals), -np.inf)
        kept, merged = np.unravel_index(gain.argmax(), gain.shape)
        if gain[kept, merged] <= (0 if np.count_nonzero(totals) <= most else -np.inf):
            return labels
        labels[labels == merged] = kept
        for side in (between, between.T):
            side[kept] += side[merged]
            side[merged] = 0


def lay_out(joined: Vector, groups: Vector, radii: Vector, width: int, height: int) -> Vector:
    """Centres for discs that fill a frame, with joined discs close and none overlapping."""
    frame = np.array([width, height]) - 2.0 * _MARGIN
    places = _settle(joined, groups, _first_guess(joined, groups), frame[0] / frame[1])
    points = np.column_stack([places.real, places.imag])
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    scale = frame / np.maximum(np.ptp(points, axis=0), 1e-9)
    points *= np.minimum(scale, 1.4 * scale.min()) * min(1, 0.35 + len(points) / 30)
    return np.asarray(_separate(points, radii, frame / 2) + frame / 2 + _MARGIN)


def _first_guess(joined: Vector, groups: Vector) -> Vector:
    """Classical scaling of the path lengths, as complex numbers, with a spiral to part nodes that coincide."""
    count = len(joined)
    hops = shortest_path(joined * np.where(groups[:, None] == groups, 0.6, 3.0))
    squares = np.where(np.isinf(hops), hops[np.isfinite(hops)].max() + 1, hops) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    axes = vectors * np.sqrt(np.abs(values))
    spiral = 0.3 * np.sqrt(np.arange(1, count + 1) / count) * np.exp(2.4j * np.arange(count))
    return np.asarray(axes[:, -1] + 1j * axes[:, -min(2, count)] + spiral)


def _settle(joined: Vector, groups: Vector, places: Vector, aspect: float) -> Vector:
    """Springs along the lines, repulsion between all, and pulls to the centres of the group and of the frame."""
    places = places.astype(np.complex64)
    sources, targets = np.nonzero(joined)
    degree = joined.sum(axis=1)
    stiffness = (
        np.where(groups[sources] == groups[targets], 1, 0.04) / np.minimum(degree[sources], degree[targets]) ** 0.5
    )
    sizes = np.bincount(groups)[groups]
    for reach in np.geomspace(1.5, 0.01, _STEPS):
        apart = places[:, None] - places
        force = (apart / (apart.real**2 + apart.imag**2 + 0.01)).sum(axis=1)
        stretch = places[targets] - places[sources]
        np.add.at(force, sources, stretch * np.abs(stretch) * stiffness)
        centres = (np.bincount(groups, places.real) + 1j * np.bincount(groups, places.imag))[groups] / sizes
        force += 0.9 * (centres - places)
        force -= 0.6 * (places.real / aspect + 1j * places.imag * aspect**0.3)
        places += (force * np.minimum(0.2, reach / (np.abs(force) + 1e-9))).astype(np.complex64)
    return places.astype(complex)


def _separate(points: Vector, radii: Vector, bounds: Vector) -> Vector:
    needed = radii[:, None] + radii + _GAP
    np.fill_diagonal(needed, 0)
    for _ in range(60):
        apart = points[:, None] - points
        distance = np.hypot(apart[..., 0], apart[..., 1]) + 1e-9
        overlap = np.maximum(needed - distance, 0)
        if overlap.max() < 1:
            break
        points = np.clip(points + (apart * (overlap / distance / 2)[..., None]).sum(axis=1), -bounds, bounds)
    return points
