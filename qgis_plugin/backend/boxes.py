"""A packed tree of bounding boxes, which finds the pairs that GEOS then has to look at.

QgsSpatialIndex answers one query a call, and takes longer than all the rest of a job.
"""

from collections.abc import Callable

import numpy as np

from geo_rough.core.arrays import Array, run_starts

_FAN = 4


class BoxTree:
    def __init__(self, boxes: Array, anchors: Array) -> None:
        """`anchors` holds a point on each shape. Boxes of NaN are left out."""
        known = np.flatnonzero(~np.isnan(boxes[:, 0]))
        self._items = known[_in_strips(boxes[known, :2] + boxes[known, 2:])]
        level = np.vstack([boxes[self._items].T, anchors[self._items].T])
        self._levels = [level]
        while level.shape[1] > _FAN:
            starts = np.arange(0, level.shape[1], _FAN)
            low = np.minimum.reduceat(level[:2], starts, axis=1)
            high = np.maximum.reduceat(level[2:4], starts, axis=1)
            level = np.vstack([low, high, level[4:, np.minimum(starts + 1, level.shape[1] - 1)]])
            self._levels.insert(0, level)

    def within(self, boxes: Array, distance: float) -> tuple[Array, Array, Array]:
        """Each query, item and gap between their boxes, where that is at most `distance`."""
        return self._descend(boxes, lambda rows, nodes: distance)

    def maybe_nearest(self, boxes: Array, anchors: Array) -> tuple[Array, Array, Array]:
        """Like `within`, for each query as far as the nearest anchor met on the way down."""
        least = np.full(len(boxes), np.inf)
        x, y = anchors.T.copy()

        def reach(rows: Array, nodes: Array) -> Array:
            starts = run_starts(rows)
            apart = np.sqrt((nodes[4] - x[rows]) ** 2 + (nodes[5] - y[rows]) ** 2)
            owners = rows[starts]
            least[owners] = np.minimum(least[owners], np.minimum.reduceat(apart, starts))
            return np.asarray(least[rows] * (1 + 1e-12))

        return self._descend(boxes, reach)

    def _descend(
        self, boxes: Array, reach: Callable[[Array, Array], Array | float]
    ) -> tuple[Array, Array, Array]:
        rows = np.flatnonzero(~np.isnan(boxes[:, 0]))
        places, gaps, sides = np.zeros(len(rows), np.intp), np.zeros(0), boxes.T.copy()
        for level in self._levels:
            rows, places = rows.repeat(_FAN), (places[:, None] * _FAN + np.arange(_FAN)).ravel()
            real = places < level.shape[1]
            rows, places = rows[real], places[real]
            if not len(rows):
                return rows, rows, np.zeros(0)
            nodes, ours = level.take(places, axis=1), sides.take(rows, axis=1)
            steps = np.maximum(np.maximum(nodes[:2] - ours[2:], ours[:2] - nodes[2:4]), 0)
            gaps = np.sqrt(steps[0] ** 2 + steps[1] ** 2)
            near = np.flatnonzero(gaps <= reach(rows, nodes))
            rows, places, gaps = rows[near], places[near], gaps[near]
        return rows, self._items[places], gaps


def _in_strips(centres: Array) -> Array:
    """An order in which each run of 4, 16, 64 and so on lies close together."""
    order, size = np.arange(len(centres)), 1
    while size < len(centres):
        size *= _FAN
    axis = 0
    while size > _FAN:
        order = order[np.lexsort((centres[order, axis], np.arange(len(order)) // size))]
        size, axis = size // 2, 1 - axis
    return order
