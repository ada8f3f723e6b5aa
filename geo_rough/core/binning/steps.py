"""Cuts where the classes change sharply, even among wrong labels. Quantiles would miss them."""

import numpy as np

from ..arrays import Array, count_pairs
from ..column import Column
from .cuts import cut_between
from .methods import class_bits, entropy_splits

_FINE_BINS = 1_000
_MAX_STEPS = 4
_DOUBT_BITS = 2.0
"""A cut may lose this many bits against the best, to become rounder."""


def step_cuts(column: Column, outcomes: Array) -> list[float]:
    """Return round cuts at the few splits that lower the class entropy most, and pay for it."""
    known = np.flatnonzero(~column.missing & np.isfinite(column.values))
    order = known[np.argsort(column.values[known], kind="stable")]
    values = column.values[order]
    gaps = np.flatnonzero(values[1:] != values[:-1]) + 1
    stride = len(gaps) // _FINE_BINS + 1
    gaps = gaps[::stride]
    bins = np.searchsorted(gaps, np.arange(len(values)), "right")
    histogram = count_pairs(bins, outcomes[order], (len(gaps) + 1, int(outcomes.max()) + 1))
    splits = entropy_splits(histogram, _MAX_STEPS + 1)
    if not splits:
        return []
    cuts = []
    for start, stop in zip([0, *splits[:-1]], [*splits[1:], len(histogram)], strict=True):
        below = np.cumsum(histogram[start:stop], axis=0)
        bits = class_bits(below[:-1]) + class_bits(below[-1] - below[:-1])
        near = gaps[start + np.flatnonzero(bits <= bits.min() + _DOUBT_BITS)]
        # The step may lie at any of the gaps that were skipped beside these.
        lowest = max(near[0] - stride, 0)
        highest = min(near[-1] + stride - 1, len(values) - 1)
        cuts.append(cut_between(values[lowest], values[highest]))
    return cuts
