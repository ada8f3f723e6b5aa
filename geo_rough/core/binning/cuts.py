"""Round cuts, and the bins that cuts make.

Bins are closed on the right: cuts c1 < c2 give (-inf, c1], (c1, c2] and (c2, inf).
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array, look_up
from ..column import Column

CANDIDATE_BINS = 64
_EDGE_ROWS = 6
_CHUNK = 1 << 15


def bin_numbers(column: Column, cuts: Sequence[float]) -> Array:
    """Each value's bin, from 0 to `len(cuts)`. A missing value gets the number after those."""
    values = column.values
    if values.dtype.kind in "iu" and values.itemsize <= 2 and len(values) > 256**values.itemsize:
        bins = look_up(_every_bin(values.dtype, tuple(cuts)), values.view(f"u{values.itemsize}"))
    else:
        bins = _cuts_below(values, cuts)
    if values.dtype.kind == "f" or column.gaps is not None:
        bins[column.missing] = len(cuts) + 1
    return bins


@functools.lru_cache(maxsize=256)
def _every_bin(dtype: "np.dtype[Any]", cuts: tuple[float, ...]) -> Array:
    """Of each value that a small integer type holds. Every tile asks for the same."""
    return _cuts_below(np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype), cuts)


def _cuts_below(values: Array, cuts: Sequence[float]) -> Array:
    """Counting vectorizes, where a binary search would mispredict its branches."""
    edges, always_below = _in_type_of(values, cuts)
    bins: Array = np.empty(len(values), np.uint8 if len(cuts) < 255 else np.uint32)
    for start in range(0, len(values), _CHUNK):
        above = (values[start : start + _CHUNK] > edges[:, None]).view(np.uint8)
        np.add.reduce(above, axis=0, dtype=bins.dtype, out=bins[start : start + _CHUNK])
    bins += always_below
    return bins


def _in_type_of(values: Array, cuts: Sequence[float]) -> tuple[Array, int]:
    """The cuts in the values' own type, and how many lie below all that the type holds."""
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            edges = np.array(cuts, values.dtype)
            strict = [strict_bound(cut) is not None and values.itemsize < 8 for cut in cuts]
            return np.where(strict, np.nextafter(edges, values.dtype.type(-np.inf)), edges), 0
    limits = np.iinfo(values.dtype)
    inside = [min(math.floor(cut), limits.max) for cut in cuts if cut >= limits.min]
    return np.array(inside, values.dtype), len(cuts) - len(inside)


def just_below(number: float) -> float:
    """The cut c for which `value <= c` means `value < number`."""
    return math.nextafter(number, -math.inf)


def strict_bound(cut: float) -> float | None:
    """The round number that a cut lies just below, if any.

    >>> strict_bound(just_below(5)), strict_bound(5)
    (5.0, None)
    """
    number = math.nextafter(cut, math.inf) + 0.0
    return (
        number
        if (float(f"{number:.12g}") == number and float(f"{cut:.12g}") != cut) or not number
        else None
    )


def round_cut(low: float, high: float) -> float:
    """The roundest number c with low <= c < high.

    >>> round_cut(0.4173, 0.4251)
    0.42
    """
    middle = low / 2 + high / 2
    if low <= 0 < high:
        return 0.0
    exponent = math.ceil(math.log10(high / 2 - low / 2 or 5e-324)) + 1
    fallback = None
    for power in range(exponent, exponent - 5, -1):
        for multiple in (5, 1):
            nearest = round(middle / (multiple * 10.0**power or 5e-324))
            for step in (0, -1, 1, -2, 2):
                cut = float(f"{(nearest + step) * multiple}e{power}")
                if low <= cut < high:
                    if _safe_in_float32(cut):
                        return cut
                    fallback = cut if fallback is None else fallback
    return low if fallback is None else fallback


def _safe_in_float32(cut: float) -> bool:
    """Whether the float32 nearest to the cut is `<= cut` both as stored and as printed."""
    if abs(cut) > 1e38:
        return True
    single = np.float32(cut)
    return float(single) <= cut and float(str(single)) <= cut


def cut_between(below: np.generic, above: np.generic) -> float:
    """The roundest cut that parts two neighbouring values, as stored and as printed."""
    # Going by the printed values gives a raster the same cuts as its exported table.
    low, high = float(str(below)), float(str(above))
    cut = round_cut(low, high) if low < high else low
    if isinstance(above, np.float32) and not (
        float(below.item()) <= cut and np.float32(cut) < above
    ):
        # A cut that rounds up to `above` would not part them once it is a float32.
        low = max(low, float(below.item()))
        high = (float(above) + float(np.nextafter(above, below))) / 2
        return round_cut(low, high) if low < high else low
    return cut


def known_values(column: Column) -> Array:
    """The finite values, sorted."""
    values = column.values[~column.missing]
    return np.sort(values[np.isfinite(values)])


def candidate_cuts(column: Column, decision: Array | None = None) -> tuple[float, ...]:
    """Round cuts for rules to choose from: near 64 quantiles, and at the edges of each class."""
    ordered = known_values(column)
    gaps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if len(gaps) < CANDIDATE_BINS:
        return tuple(cut_between(ordered[gap - 1], ordered[gap]) for gap in gaps)
    step = len(ordered) / CANDIDATE_BINS
    quantiles = np.arange(1, CANDIDATE_BINS) * step
    cuts = set()
    # A cut may move by a third of a bin to become rounder.
    for first, last in zip(quantiles - step / 3, quantiles + step / 3, strict=True):
        below, above = ordered[int(first)], ordered[min(math.ceil(last), len(ordered) - 1)]
        if below == above:
            index = min(int(np.searchsorted(gaps, first)), len(gaps) - 1)
            below, above = ordered[gaps[index] - 1], ordered[gaps[index]]
        cuts.add(cut_between(below, above))
    if decision is not None:
        cuts |= _class_edges(column, decision, ordered, sorted(cuts))
    return tuple(sorted(cuts))


def _class_edges(column: Column, decision: Array, ordered: Array, cuts: list[float]) -> set[float]:
    """Cuts at a class's least and greatest value, where the class is dense right up to them.

    Quantiles alone would miss a sharp threshold, and a rare class inside one bin.
    """
    known = ~column.missing & np.isfinite(column.values)
    values, classes = column.values[known], decision[known]
    edges = set()
    for code in np.flatnonzero(np.bincount(classes) >= _EDGE_ROWS):
        own = np.sort(values[classes == code])
        start, inner_start = np.searchsorted(ordered, own[[0, _EDGE_ROWS - 1]])
        stop, inner_stop = np.searchsorted(ordered, own[[-1, -_EDGE_ROWS]], "right")
        dense = max(min(2 * _EDGE_ROWS * len(values) / len(own), len(values) / 128), _EDGE_ROWS)
        for gap, rows, outward in ((start, inner_start - start, -1), (stop, stop - inner_stop, 1)):
            if 0 < gap < len(ordered) and rows <= dense:
                # Where other classes are mixed in, the true edge is uncertain by a few rows, which
                # leaves room for a rounder cut.
                reach = np.clip(
                    gap + outward * (max(rows - _EDGE_ROWS, 0) // 2), 1, len(ordered) - 1
                )
                below, above = ordered[min(gap, reach) - 1], ordered[max(gap, reach)]
                if not any(below <= cut < above for cut in cuts):
                    edges.add(cut_between(below, above))
    return edges
