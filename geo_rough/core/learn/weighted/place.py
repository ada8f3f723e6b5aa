"""Placing each condition of a term that was grown on a sample, going by all the rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...arrays import Array
from ..terms import Candidates, Term, middle_best, run_mask, unmet
from .gain import NEVER_ZERO, Gain, on_grid


def place(
    term: Term,
    bins: Mapping[str, Array],
    amounts: Sequence[Array],
    candidates: Candidates,
    gain: Gain,
) -> Array | None:
    """Move or drop each of a term's conditions, and return its rows if it then gains anything.

    `amounts` has for each of the four sums an amount for every row.
    """
    failing = {name: unmet(bins[name], accepted) for name, accepted in term.items()}
    failures = np.zeros(len(amounts[0]), np.uint8)
    for failed in failing.values():
        failures += failed
    merit = 0.0
    for name in list(term):
        failures -= failing[name]
        rows = (failures == 0).nonzero()[0]
        codes = bins[name].take(rows).astype(np.intp)
        size = len(term[name])
        by_bin = on_grid(np.array([np.bincount(codes, line.take(rows), size) for line in amounts]))
        best = _best_interval if candidates.is_ordered(name) else _best_categories
        term[name] = best(by_bin, term[name], gain)
        merit, merit_without = gain.exact(np.array([by_bin @ term[name], by_bin.sum(axis=1)]).T)
        is_idle = merit_without * (1 + gain.demands.condition_cost) >= max(merit, NEVER_ZERO)
        if is_idle and len(term) > 1:
            del term[name]
            merit = merit_without
        else:
            failures += unmet(bins[name], term[name])
    return np.flatnonzero(failures == 0) if merit > 0 else None


def _best_categories(by_bin: Array, accepted: Array, gain: Gain) -> Array:
    """Return few categories with about the highest gain. The rule is true of each on its own."""
    # The last two bins hold unseen categories and missing values.
    slopes, curvatures, right, sizes = by_bin[:, :-2]
    true = np.flatnonzero(right > gain.demands.cf * sizes)
    promise = slopes[true] / (curvatures[true] + 1)
    order = true[np.argsort(-promise, kind="stable")]
    merits = gain.exact(np.cumsum(by_bin[:, order], axis=1))
    if merits.max(initial=0) <= 0:
        return accepted
    is_enough = merits * (1 + gain.demands.condition_cost / 2) >= merits.max()
    best = np.zeros(len(accepted), bool)
    best[order[: is_enough.argmax() + 1]] = True
    return best


def _best_interval(by_bin: Array, accepted: Array, gain: Gain) -> Array:
    """Return the interval with each end where the gain is highest. One end keeps a cut."""
    end = len(accepted) - 1
    cost = gain.demands.condition_cost
    below = np.zeros((len(by_bin), end + 1))
    np.add.accumulate(by_bin[:, :end], axis=1, out=below[:, 1:])
    stop = int(accepted.nonzero()[0][-1]) + 1
    start = _best_cut(gain.exact(below[:, stop, None] - below[:, :stop]), cost)
    stop = end - _best_cut(gain.exact(below[:, :start:-1] - below[:, start, None]), cost)
    if start == 0 and stop == end:
        return accepted
    return run_mask(len(accepted), start, stop)


def _best_cut(merits: Array, cost: float) -> int:
    """Return the best position for an interval's end, from outside. At 0 it is open."""
    # An end costs half a condition.
    if merits[0] > 0 and merits[0] * (1 + cost / 2) >= merits.max():
        return 0
    return middle_best(merits)
