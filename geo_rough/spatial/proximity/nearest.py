"""The exact nearest segment to every cell centre.

Each node of a block's quadtree keeps only the segments that can be nearest to one of its cells.
"""

import numpy as np

from ...core.arrays import Array, run_starts
from .quadtree import SLACK, Block, Level, rounds
from .segments import Segments

_TIE = 1 - 1e-9


def _candidates(block: Block, segments: Segments) -> tuple[Array, Array]:
    def can_be_nearest(nodes: Array, which: Array, level: Level) -> Array:
        radius = level.radius
        east, north = segments.offsets(which, *level.centres(nodes))
        distance = np.sqrt(east * east + north * north) + 1e-12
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
        return np.asarray(distance - least <= radius * np.minimum(bend, 2) + SLACK + 1e-9 * least)

    x, y, radius = block.circle
    return block.descend(segments.around(x, y, segments.reach(x, y) + 2 * radius), can_be_nearest)


def nearest_distances(block: Block, segments: Segments) -> Array:
    leaves, which = _candidates(block, segments)
    order, positions = rounds(leaves)
    x, y = block.x.take(order, axis=1), block.y.take(order, axis=1)
    least = segments.squared_distances(which.take(next(positions)), x, y)
    for pairs in positions:
        busy = np.s_[:, : len(pairs)]
        squared = segments.squared_distances(which.take(pairs), x[busy], y[busy])
        np.minimum(least[busy], squared, out=least[busy])
    return np.sqrt(least, out=least).take(_undo(order), axis=1)


def nearest_segments(block: Block, segments: Segments) -> Array:
    """Among equally near segments, the first."""
    leaves, which = _candidates(block, segments)
    order, positions = rounds(leaves)
    x, y = block.x.take(order, axis=1), block.y.take(order, axis=1)
    least, best = np.full(x.shape, np.inf), np.zeros(x.shape, np.int32)
    for pairs in positions:
        busy, candidate = np.s_[:, : len(pairs)], which.take(pairs).astype(np.int32)
        squared = segments.squared_distances(candidate, x[busy], y[busy])
        # Segments come in rising order, so a maximum replaces a slow masked assignment.
        np.maximum(best[busy], (squared < least[busy] * _TIE) * candidate, out=best[busy])
        np.minimum(least[busy], squared, out=least[busy])
    return best.take(_undo(order), axis=1)


def _undo(order: Array) -> Array:
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return back
