"""The exact nearest segment to every cell centre.

Each node of a block's quadtree keeps only the segments that can be nearest to one of its cells.
"""

import numpy as np

from ...core.arrays import Array, run_starts
from .quadtree import SLACK, Block, Level, rounds
from .segments import Segments

_ROUNDING = 1e-9
_TIE = 1 - _ROUNDING
_TINY = 1e-12  # This keeps a distance that is divided by above 0.


def _candidates(block: Block, segments: Segments) -> tuple[Array, Array]:
    """Return the pairs of a leaf and a segment that can be nearest to one of its cells."""

    def can_be_nearest(nodes: Array, which: Array, level: Level) -> Array:
        radius = level.radius
        east, north = segments.offsets(which, *level.centres(nodes))
        distance = np.sqrt(east * east + north * north) + _TINY
        least = np.minimum.reduceat(distance, run_starts(nodes)).take(nodes)
        best = np.empty(nodes[-1] + 1, np.intp)
        winners = (distance == least).nonzero()[0]
        best[nodes.take(winners)] = winners
        best = best.take(nodes)
        # Distance to a segment is convex, so it lies above its tangent plane, while the best one
        # is at most its own plane plus radius² / 2d. Far away the two planes nearly agree, and
        # this bound is then much tighter than the triangle inequality's 2 · radius.
        east /= distance
        north /= distance
        east -= east.take(best)
        north -= north.take(best)
        bend = np.sqrt(east * east + north * north) + radius / 2 / least
        margin = radius * np.minimum(bend, 2) + SLACK + _ROUNDING * least
        return np.asarray(distance - least <= margin)

    x, y, radius = block.circle
    near = segments.around(x, y, segments.reach(x, y) + 2 * radius)
    return block.descend(near, can_be_nearest)


def nearest_distances(block: Block, segments: Segments) -> Array:
    """Return the distance from each cell to the nearest segment, laid out like `block.x`."""
    leaves, which = _candidates(block, segments)
    order, positions = rounds(leaves)
    x = block.x.take(order, axis=1)
    y = block.y.take(order, axis=1)
    least = segments.squared_distances(which.take(next(positions)), x, y)
    for pairs in positions:
        busy = np.s_[:, : len(pairs)]
        squared = segments.squared_distances(which.take(pairs), x[busy], y[busy])
        np.minimum(least[busy], squared, out=least[busy])
    return np.sqrt(least, out=least).take(_undo(order), axis=1)


def nearest_segments(block: Block, segments: Segments) -> Array:
    """Return the nearest segment to each cell, laid out like `block.x`. The first wins a tie."""
    leaves, which = _candidates(block, segments)
    order, positions = rounds(leaves)
    x = block.x.take(order, axis=1)
    y = block.y.take(order, axis=1)
    least = np.full(x.shape, np.inf)
    best = np.zeros(x.shape, np.int32)
    for pairs in positions:
        busy = np.s_[:, : len(pairs)]
        candidate = which.take(pairs).astype(np.int32)
        squared = segments.squared_distances(candidate, x[busy], y[busy])
        # Segments come in rising order, so a maximum replaces a slow masked assignment.
        np.maximum(best[busy], (squared < least[busy] * _TIE) * candidate, out=best[busy])
        np.minimum(least[busy], squared, out=least[busy])
    return best.take(_undo(order), axis=1)


def _undo(order: Array) -> Array:
    """Return the permutation that reverses `order`."""
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return back
