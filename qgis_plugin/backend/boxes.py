"""A packed tree of bounding boxes, which finds the pairs that GEOS then has to look at.

QgsSpatialIndex answers one query a call, and takes longer than all the rest of a job.
"""

from collections.abc import Callable

import numpy as np

from geo_rough.core.arrays import Array, run_starts

ROUNDING_SLACK = 1 + 1e-12
"""A distance is stretched by this before it rules a box out, so that rounding loses no tie."""
_FAN = 4

# These are the rows of a level of the tree, which has a column for each node.
_LOW = slice(0, 2)
_HIGH = slice(2, 4)
_ANCHOR = slice(4, 6)


class BoxTree:
    """A tree of boxes that answers many queries at a time.

    Parameters
    ----------
    boxes : array
        The west, south, east and north of each shape. Boxes of NaN are left out.
    anchors : array
        A point on each shape.
    """

    def __init__(self, boxes: Array, anchors: Array) -> None:
        known = np.flatnonzero(~np.isnan(boxes[:, 0]))
        self._items = known[_in_strips(boxes[known, _LOW] + boxes[known, _HIGH])]
        level = np.vstack([boxes[self._items].T, anchors[self._items].T])
        self._levels = [level]
        while level.shape[1] > _FAN:
            starts = np.arange(0, level.shape[1], _FAN)
            low = np.minimum.reduceat(level[_LOW], starts, axis=1)
            high = np.maximum.reduceat(level[_HIGH], starts, axis=1)
            second_children = np.minimum(starts + 1, level.shape[1] - 1)
            level = np.vstack([low, high, level[_ANCHOR, second_children]])
            self._levels.insert(0, level)

    def within(self, boxes: Array, distance: float) -> tuple[Array, Array, Array]:
        """Return each query, item and gap between their boxes, where that is at most `distance`."""
        return self._descend(boxes, lambda rows, nodes: distance)

    def maybe_nearest(self, boxes: Array, anchors: Array) -> tuple[Array, Array, Array]:
        """Return what `within` does, for each query as far as the nearest anchor that it meets."""
        least = np.full(len(boxes), np.inf)
        x, y = anchors.T.copy()

        def reach(rows: Array, nodes: Array) -> Array:
            starts = run_starts(rows)
            node_x, node_y = nodes[_ANCHOR]
            apart = np.sqrt((node_x - x[rows]) ** 2 + (node_y - y[rows]) ** 2)
            owners = rows[starts]
            least[owners] = np.minimum(least[owners], np.minimum.reduceat(apart, starts))
            return np.asarray(least[rows] * ROUNDING_SLACK)

        return self._descend(boxes, reach)

    def _descend(
        self, boxes: Array, reach: Callable[[Array, Array], Array | float]
    ) -> tuple[Array, Array, Array]:
        """Follow each query down the tree, into the nodes that lie within its `reach`."""
        rows = np.flatnonzero(~np.isnan(boxes[:, 0]))
        places = np.zeros(len(rows), np.intp)
        gaps = np.zeros(0)
        sides = boxes.T.copy()
        for level in self._levels:
            children = (places[:, None] * _FAN + np.arange(_FAN)).ravel()
            exists = children < level.shape[1]
            rows = rows.repeat(_FAN)[exists]
            places = children[exists]
            if not len(rows):
                return rows, rows, np.zeros(0)
            nodes = level.take(places, axis=1)
            gaps = _gaps(nodes, sides.take(rows, axis=1))
            near = np.flatnonzero(gaps <= reach(rows, nodes))
            rows = rows[near]
            places = places[near]
            gaps = gaps[near]
        return rows, self._items[places], gaps


def _gaps(ours: Array, theirs: Array) -> Array:
    """Return the distance between the boxes in each column of two arrays."""
    steps = np.maximum(ours[_LOW] - theirs[_HIGH], theirs[_LOW] - ours[_HIGH])
    across, up = np.maximum(steps, 0)
    return np.asarray(np.sqrt(across**2 + up**2))


def _in_strips(centres: Array) -> Array:
    """Return an order in which each run of 4, 16, 64 and so on lies close together."""
    order = np.arange(len(centres))
    size = 1
    while size < len(centres):
        size *= _FAN
    axis = 0
    while size > _FAN:
        order = order[np.lexsort((centres[order, axis], np.arange(len(order)) // size))]
        size //= 2
        axis = 1 - axis
    return order
