"""Which differences between measured values can mean anything.

Lengths on a grid come in tight clusters, such as 99.92 and 99.95 m, and then 141.3 m. Parcels that
are all set back 6 m from a road make one such spike. What varies within these is rounding, or the
map's scale. Whole numbers are taken as exact.
"""

import numpy as np

from ..arrays import Array

_CLOSE = 0.002
_CLUSTER_WIDTH = 0.005
"""A cluster's neighbours, and its ends, differ by at most these shares: lengths are no surer."""
_APART = 0.2
_MIN_ROWS = 5
_MIN_CLUSTERS = 3
"""Clusters are at most this share of their distance wide, and have so many rows, so many times."""
_SPIKE_ROWS = 0.02
_SPIKE_WIDTH = 0.01
_SPIKE_SPREAD = 0.002
"""A spike has this share of the rows within these shares of its value and of the middle half."""


def meaningful_gaps(ordered: Array) -> Array:
    """Return the positions of the sorted values that differ meaningfully from the one before."""
    gaps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if ordered.dtype.kind != "f" or (ordered == np.rint(ordered)).all():
        return gaps
    # Halves cannot overflow when they are subtracted.
    values = ordered.astype(np.float64) / 2
    return np.asarray(gaps[~(_in_cluster(values, gaps) | _in_spike(values, gaps))])


def _in_cluster(values: Array, gaps: Array) -> Array:
    is_wide = values[gaps] - values[gaps - 1] > _CLOSE * np.abs(values[gaps])
    wide = gaps[is_wide]
    starts = np.append(0, wide)
    stops = np.append(wide, len(values))
    distances = np.concatenate([[np.inf], values[wide] - values[wide - 1], [np.inf]])
    room = np.minimum(distances[:-1], distances[1:])
    widest = np.minimum(_CLUSTER_WIDTH * np.abs(values[starts]), _APART * room)
    is_cluster = (values[stops - 1] - values[starts] <= widest) & (stops - starts >= _MIN_ROWS)
    if is_cluster.sum() < _MIN_CLUSTERS:
        return np.zeros(len(gaps), bool)
    return np.asarray(is_cluster[np.cumsum(is_wide)] & ~is_wide)


def _in_spike(values: Array, gaps: Array) -> Array:
    rows = max(round(_SPIKE_ROWS * len(values)), _MIN_ROWS)
    spread = values[3 * len(values) // 4] - values[len(values) // 4]
    widest = np.minimum(_SPIKE_WIDTH * np.abs(values[rows:]), _SPIKE_SPREAD * spread)
    starts = np.flatnonzero(values[rows:] - values[:-rows] <= widest)
    # A gap is inside if one of those runs of rows starts shortly before it.
    return np.asarray(np.searchsorted(starts, gaps) > np.searchsorted(starts, gaps - rows))
