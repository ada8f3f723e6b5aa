"""What lies within a radius of every cell centre: how many features, and how much line."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Array, run_starts
from .quadtree import LEAF, Block, Level, rounds
from .segments import Segments

_PAIRS = 4096
_MAX_PAIRS = 1 << 21
_MIN_LEAVES_A_SEGMENT = 16


def _batches(block: Block, segments: Segments, radius: float) -> Iterator[Array]:
    """Yield the segments near a block, a few whole features at a time, to bound the pairs held."""
    x, y, reach = block.circle
    near = segments.around(x, y, radius + reach)
    near = near[segments.squared_distances(near, np.array(x), np.array(y)) <= (radius + reach) ** 2]
    if not len(near):
        return
    leaves_in_circle = (2 * radius / block.levels[-1].radius) ** 2
    leaves_a_segment = min(leaves_in_circle + _MIN_LEAVES_A_SEGMENT, block.x.shape[1])
    batch_size = int(_MAX_PAIRS / leaves_a_segment)
    starts = run_starts(segments.owners[near])
    cuts = starts[run_starts(starts // batch_size)]
    yield from np.split(near, cuts[1:])


def counts_within(
    block: Block, segments: Segments, radius: float, among: Array | None = None
) -> Array:
    """Count for each cell the features with an edge or a point at most `radius` away.

    `among` limits the segments. The result is laid out like `block.x`.
    """
    total = np.zeros(block.x.shape, np.int32)

    def undecided(nodes: Array, which: Array, level: Level) -> Array:
        squared = segments.squared_distances(which, *level.centres(nodes))
        partly = squared <= (radius + level.radius) ** 2
        if level.radius < radius:
            # A feature that is near enough to all of a node's cells is counted there, once.
            starts = _feature_starts(nodes, segments.owners.take(which))
            whole = np.minimum.reduceat(squared, starts) <= (radius - level.radius) ** 2
            counts = np.bincount(nodes.take(starts[whole]), minlength=len(level.x)).astype(np.int32)
            total.reshape(-1, len(counts))[:] += counts
            partly &= np.repeat(~whole, np.diff(starts, append=len(nodes)))
        return np.asarray(partly)

    batches = _batches(block, segments, radius) if among is None else [among]
    for batch in batches:
        leaves, which = block.descend(batch, undecided)
        if len(leaves):
            _count_cells(block, segments, leaves, which, radius, total)
    return total


def _feature_starts(nodes: Array, owners: Array) -> Array:
    """Return where each run of pairs of one node and one feature starts."""
    return run_starts(nodes.astype(np.int64, copy=False) << 32 | owners)


def _count_cells(
    block: Block, segments: Segments, leaves: Array, which: Array, radius: float, total: Array
) -> None:
    """Add to `total` the features that reach only some cells of a leaf.

    A pair's 16 cells are 16 bits, so that a feature's edges can be ORed.
    """
    bits = np.empty(len(leaves), np.uint16)
    places = np.left_shift(1, np.arange(LEAF * LEAF)).astype(np.uint16)[:, None]
    for start in range(0, len(leaves), _PAIRS):
        part = slice(start, start + _PAIRS)
        x = block.x.take(leaves[part], axis=1)
        y = block.y.take(leaves[part], axis=1)
        near = segments.squared_distances(which[part], x, y) <= radius**2
        np.bitwise_or.reduce(near * places, axis=0, out=bits[part])
    starts = _feature_starts(leaves, segments.owners.take(which))
    bits = np.bitwise_or.reduceat(bits, starts)
    leaves = leaves[starts]
    starts = run_starts(leaves)
    reached = (bits & places) != 0
    total[:, leaves[starts]] += np.add.reduceat(reached, starts, axis=1, dtype=np.int32)


def lengths_within(block: Block, segments: Segments, radius: float) -> Array:
    """Return the length of the edges inside each cell's circle, always added in their order."""

    def in_reach(nodes: Array, which: Array, level: Level) -> Array:
        squared = segments.squared_distances(which, *level.centres(nodes))
        return squared <= (radius + level.radius) ** 2

    total = np.zeros(block.x.shape)
    for batch in _batches(block, segments, radius):
        leaves, which = block.descend(batch, in_reach)
        if not len(leaves):
            continue
        order, positions = rounds(leaves)
        x = block.x.take(order, axis=1)
        y = block.y.take(order, axis=1)
        sums = total.take(order, axis=1)
        for pairs in positions:
            busy = np.s_[:, : len(pairs)]
            table = segments.table.take(which.take(pairs), axis=1)
            sums[busy] += _chords(table, x[busy], y[busy], radius)
        for cell, values in enumerate(sums):
            total[cell, order] = values
    return total


def _chords(table: Array, x: Array, y: Array, radius: float) -> Array:
    """Return the length of each segment inside the circle around each point.

    Arrays are reused in place, for speed.
    """
    start_x, start_y, step_x, step_y, inverse = table
    length = np.hypot(step_x, step_y)
    shrink = np.sqrt(inverse)
    east = x - start_x
    north = y - start_y
    along = east * (step_x * shrink)
    along += north * (step_y * shrink)
    east *= step_y * shrink
    east -= np.multiply(north, step_x * shrink, out=north)
    # What was the step aside from the line becomes half of the chord.
    half = np.subtract(radius**2, np.multiply(east, east, out=east), out=east)
    np.sqrt(np.maximum(half, 0, out=half), out=half)
    inside: Array = np.minimum(np.add(along, half, out=north), length, out=north)
    along -= half
    inside -= np.maximum(along, 0, out=along)
    return np.maximum(inside, 0, out=inside)
