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
from .resolution import meaningful_gaps

CANDIDATE_BINS = 64
_EDGE_ROWS = 6
"""A class's edge is judged by this many of its outermost rows."""
_VALUES_AT_ONCE = 1 << 15
_SMALLEST_FLOAT = 5e-324
_FLOAT32_RANGE = 1e38
_SLACK = 0.01
"""A multiple this near to an interval, in units, may prove to be inside once it is exact."""


def bin_numbers(column: Column, cuts: Sequence[float]) -> Array:
    """Return each value's bin, from 0 to `len(cuts)`. A missing value gets the number after."""
    values = column.values
    is_small_integer = values.dtype.kind in "iu" and values.itemsize <= 2
    if is_small_integer and len(values) > 256**values.itemsize:
        bins = look_up(_every_bin(values.dtype, tuple(cuts)), values.view(f"u{values.itemsize}"))
    else:
        bins = _cuts_below(values, cuts)
    if values.dtype.kind == "f" or column.gaps is not None:
        bins[column.missing] = len(cuts) + 1
    return bins


@functools.lru_cache(maxsize=256)
def _every_bin(dtype: "np.dtype[Any]", cuts: tuple[float, ...]) -> Array:
    """Return the bin of each value that a small integer type holds. Every tile needs the same."""
    bit_patterns = np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}")
    return _cuts_below(bit_patterns.view(dtype), cuts)


def _cuts_below(values: Array, cuts: Sequence[float]) -> Array:
    """Count the cuts below each value. That vectorizes, where a binary search would mispredict."""
    edges, always_below = _in_type_of(values, cuts)
    bins: Array = np.empty(len(values), np.uint8 if len(cuts) < 255 else np.uint32)
    for start in range(0, len(values), _VALUES_AT_ONCE):
        run = slice(start, start + _VALUES_AT_ONCE)
        above = (values[run] > edges[:, None]).view(np.uint8)
        np.add.reduce(above, axis=0, dtype=bins.dtype, out=bins[run])
    bins += always_below
    return bins


def _in_type_of(values: Array, cuts: Sequence[float]) -> tuple[Array, int]:
    """Return the cuts in the values' own type, and how many lie below all that the type holds."""
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            edges = np.array(cuts, values.dtype)
            # A narrower float rounds a cut that lies just below a number up to that number.
            rounded_up = [strict_bound(cut) is not None and values.itemsize < 8 for cut in cuts]
            lowered = np.nextafter(edges, values.dtype.type(-np.inf))
            return np.where(rounded_up, lowered, edges), 0
    limits = np.iinfo(values.dtype)
    inside = [min(math.floor(cut), limits.max) for cut in cuts if cut >= limits.min]
    return np.array(inside, values.dtype), len(cuts) - len(inside)


def just_below(number: float) -> float:
    """Return the cut c for which `value <= c` means `value < number`."""
    return math.nextafter(number, -math.inf)


def strict_bound(cut: float) -> float | None:
    """Return the round number that a cut lies just below, if any.

    >>> strict_bound(just_below(5)), strict_bound(5)
    (5.0, None)
    """
    number = math.nextafter(cut, math.inf)
    if number == 0:
        return 0.0
    return number if _is_round(number) and not _is_round(cut) else None


def _is_round(number: float) -> bool:
    return float(f"{number:.12g}") == number


def round_cut(low: float, high: float) -> float:
    """Return the roundest number c with low <= c < high.

    >>> round_cut(0.4173, 0.4251)
    0.42
    """
    if low <= 0 < high:
        return 0.0
    # Halving first keeps the largest floats from overflowing.
    middle = low / 2 + high / 2
    half_width = (high / 2 - low / 2) or _SMALLEST_FLOAT
    exponent = math.ceil(math.log10(half_width)) + 1
    fallback = None
    for power in range(exponent, exponent - 5, -1):
        for multiple in (5, 1):
            unit = (multiple * 10.0**power) or _SMALLEST_FLOAT
            nearest = round(middle / unit)
            if abs(middle / unit - nearest) > half_width / unit + _SLACK:
                continue
            for step in (0, -1, 1, -2, 2):
                cut = float(f"{(nearest + step) * multiple}e{power}")
                if not low <= cut < high:
                    continue
                if _safe_in_float32(cut):
                    return cut
                if fallback is None:
                    fallback = cut
    return low if fallback is None else fallback


def _safe_in_float32(cut: float) -> bool:
    """Return whether the float32 nearest to the cut is `<= cut` both as stored and as printed."""
    if abs(cut) > _FLOAT32_RANGE:
        return True
    single = np.float32(cut)
    return float(single) <= cut and as_printed(single) <= cut


def as_printed(value: np.generic) -> float:
    """Return the number that a value prints as, which for a float32 is not quite its own."""
    return float(str(value))


def cut_between(below: np.generic, above: np.generic) -> float:
    """Return the roundest cut that parts two neighbouring values, as stored and as printed."""
    # Going by the printed values gives a raster the same cuts as its exported table.
    low = as_printed(below)
    high = as_printed(above)
    cut = round_cut(low, high) if low < high else low
    if not isinstance(above, np.float32):
        return cut
    stored_low = float(below.item())
    if stored_low <= cut and np.float32(cut) < above:
        return cut
    # A cut that rounds up to `above` would not part them once it is a float32.
    low = max(low, stored_low)
    high = (float(above) + float(np.nextafter(above, below))) / 2
    return round_cut(low, high) if low < high else low


def known_values(column: Column) -> Array:
    """Return the finite values, sorted."""
    values = column.values[~column.missing]
    return np.sort(values[np.isfinite(values)])


def candidate_cuts(
    column: Column, decision: Array | None = None, quantile_cuts: Sequence[float] | None = None
) -> tuple[float, ...]:
    """Return round cuts for rules to choose from: near 64 quantiles, and at each class's edges.

    `quantile_cuts` are those that a like column got without a decision, which saves finding them.
    """
    ordered = known_values(column)
    gaps = meaningful_gaps(ordered)
    if not len(gaps):
        return ()
    cuts = set(_quantile_cuts(ordered, gaps) if quantile_cuts is None else quantile_cuts)
    if decision is not None and len(gaps) >= CANDIDATE_BINS:
        cuts |= _class_edges(column, decision, ordered, sorted(cuts))
    return _moved_into(gaps, ordered, sorted(cuts))


def _quantile_cuts(ordered: Array, gaps: Array) -> list[float]:
    if len(gaps) < CANDIDATE_BINS:
        return [cut_between(ordered[gap - 1], ordered[gap]) for gap in gaps]
    step = len(ordered) / CANDIDATE_BINS
    quantiles = np.arange(1, CANDIDATE_BINS) * step
    cuts = []
    # A cut may move by a third of a bin to become rounder.
    for first, last in zip(quantiles - step / 3, quantiles + step / 3, strict=True):
        below = ordered[int(first)]
        above = ordered[min(math.ceil(last), len(ordered) - 1)]
        if below == above:
            next_gap = gaps[min(int(np.searchsorted(gaps, first)), len(gaps) - 1)]
            below = ordered[next_gap - 1]
            above = ordered[next_gap]
        cuts.append(cut_between(below, above))
    return cuts


def _moved_into(gaps: Array, ordered: Array, cuts: Sequence[float]) -> tuple[float, ...]:
    """Return the cuts, with any that parts a cluster moved to the next of these gaps."""
    if ordered.dtype.kind != "f" or not cuts:
        return tuple(cuts)
    edges, _ = _in_type_of(ordered, cuts)
    places = np.searchsorted(ordered, edges, "right")
    next_gaps = gaps[np.searchsorted(gaps, places).clip(max=len(gaps) - 1)]
    stays = places == next_gaps
    uncut_gaps = np.setdiff1d(next_gaps, next_gaps[stays])
    moved = [cut_between(ordered[gap - 1], ordered[gap]) for gap in uncut_gaps.tolist()]
    return tuple(sorted([*np.array(cuts)[stays].tolist(), *moved]))


def _class_edges(column: Column, decision: Array, ordered: Array, cuts: list[float]) -> set[float]:
    """Return cuts at a class's least and greatest value, where it is dense right up to them.

    Quantiles alone would miss a sharp threshold, and a rare class inside one bin.
    """
    known = ~column.missing & np.isfinite(column.values)
    values = column.values[known]
    classes = decision[known]
    edges = set()
    for code in np.flatnonzero(np.bincount(classes) >= _EDGE_ROWS):
        own = np.sort(values[classes == code])
        start, inner_start = np.searchsorted(ordered, own[[0, _EDGE_ROWS - 1]])
        stop, inner_stop = np.searchsorted(ordered, own[[-1, -_EDGE_ROWS]], "right")
        # The class is dense at an edge if its outermost rows span few rows of all classes.
        even_span = _EDGE_ROWS * len(values) / len(own)
        half_a_bin = len(values) / (2 * CANDIDATE_BINS)
        max_span = max(min(2 * even_span, half_a_bin), _EDGE_ROWS)
        low_edge = (start, inner_start - start, -1)
        high_edge = (stop, stop - inner_stop, 1)
        for gap, span, outward in (low_edge, high_edge):
            if not 0 < gap < len(ordered) or span > max_span:
                continue
            # Where other classes are mixed in, the true edge is uncertain by a few rows, which
            # leaves room for a rounder cut.
            slack = max(span - _EDGE_ROWS, 0) // 2
            reach = np.clip(gap + outward * slack, 1, len(ordered) - 1)
            below = ordered[min(gap, reach) - 1]
            above = ordered[max(gap, reach)]
            if not any(below <= cut < above for cut in cuts):
                edges.add(cut_between(below, above))
    return edges
