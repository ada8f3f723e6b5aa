"""Growing one rule for a class, where its weight would lower the loss most."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .. import tuning
from ..binned import Binned
from ..terms import Candidates, Term, middle_best, run_mask, unmet
from .loss import Voter

_GRID = 2.0**20
"""Amounts are rounded to this many steps. Their sums are then exact, so ties stay ties."""
_NEVER_ZERO = 1e-9
_INFEASIBLE = -1e9
"""The merit of a term whose CF is too low, before its shortfall is taken off too."""
_MIN_DRAWN_ATTRIBUTES = 3


@dataclass(frozen=True)
class Demands:
    """What every rule must be like.

    Attributes
    ----------
    cf : float
        Its CF must be above this.
    support : float
        The least number of objects that it is right about.
    cf_weights : ndarray
        What a row of each class counts in that CF.
    smoothing : float
        What is added to the curvature in its gain.
    condition_cost : float
        The share by which a condition must raise its gain.
    purity : float
        Its gain is multiplied by this power of its CF.
    attribute_share : float
        The share of the attributes, drawn at random, that each condition is chosen from.
    """

    cf: float
    support: float
    cf_weights: Array
    smoothing: float
    condition_cost: float
    purity: float
    attribute_share: float = 1.0


class Grower:
    """The search for rules on some attributes.

    A term's gain is the sum of its rows' slopes, over the root of their smoothed curvature.

    Parameters
    ----------
    binned : Binned
    preferences : mapping of str to float
        The attributes to use, each with a factor for its gains.
    demands : Demands
    generator : RandomState
    """

    def __init__(
        self,
        binned: Binned,
        preferences: Mapping[str, float],
        demands: Demands,
        generator: np.random.RandomState,
    ) -> None:
        self._binned = binned
        self._demands = demands
        self._generator = generator
        scales = {name: binned.scales[name] for name in preferences}
        max_bins = tuning.SEARCH_BINS if len(scales) > tuning.FEW_ATTRIBUTES else None
        self._candidates = Candidates(binned.bins, scales, max_bins=max_bins)
        most_bins = max(scale.size for scale in scales.values())
        self._search_rows = max(tuning.SEARCH_ROWS, tuning.ROWS_PER_BIN * most_bins)
        self._preferences = np.array(list(preferences.values()))
        self._positions = {name: position for position, name in enumerate(preferences)}
        self._sizes = demands.cf_weights[binned.outcomes]
        # Each draw takes another stretch of these, which is quicker than drawing afresh.
        self._lots = generator.random_sample(2 * len(binned))

    def grow(
        self,
        code: int,
        slopes: Array,
        curvatures: Array,
        conditions: int,
        start: Term | None = None,
    ) -> Voter | None:
        """Return a rule for a class with at most so many conditions, or None if this try fails.

        It grows from the term `start`, if there is one.
        """
        if not len(self._candidates):
            return None
        is_member = self._binned.outcomes == code
        right = self._sizes * is_member
        amounts = (slopes, curvatures, right, self._sizes)
        rows, chances = self._draw(slopes)
        for name, accepted in (start or {}).items():
            inside = accepted.take(self._binned.bins[name].take(rows))
            rows = rows[inside]
            chances = chances[inside]
        drawn = _on_grid(np.array([line.take(rows) for line in amounts]) / chances)
        term = self._grown(rows, drawn, conditions, dict(start or {}))
        if not term:
            return None
        rows = self._place(term, amounts)
        support = np.count_nonzero(is_member.take(rows)) * self._binned.stands_for[code]
        surplus = right.take(rows).sum() - self._demands.cf * self._sizes.take(rows).sum()
        if surplus <= _NEVER_ZERO or support < self._demands.support:
            return None
        return Voter(term, code, rows)

    def _draw(self, slopes: Array) -> tuple[Array, Array]:
        """Return some rows, and the chance that each had. Half are drawn by how wrong they are."""
        chances = np.abs(slopes)
        chances += chances.mean() + _NEVER_ZERO
        chances *= self._search_rows / chances.sum()
        start = self._generator.randint(len(slopes))
        rows = np.flatnonzero(self._lots[start : start + len(slopes)] < chances)
        return rows, np.minimum(chances.take(rows), 1)

    def _grown(self, rows: Array, amounts: Array, conditions: int, term: Term) -> Term:
        """Add the condition with the best gain, for as long as that rises.

        `amounts` has a line for the rows' slopes, curvatures, right objects and all objects.
        """
        candidates = self._candidates
        cost = self._demands.condition_cost
        gain = max(float(self._gains(amounts.sum(axis=1))), 0) if term else 0.0
        for _ in range(conditions - len(term) + tuning.SPARE_STEPS):
            # The first conditions may pass through a low CF on their way to a high one.
            heeds_cf = len(term) >= min(conditions, len(candidates.names)) - 1
            histograms = candidates.histograms(rows, amounts if heeds_cf else amounts[:2])
            order = candidates.best_first(histograms[0], histograms[1])
            gains = self._gains(candidates.sums(histograms, order))
            factors = self._factors(term, conditions)
            best = int((gains * factors.take(candidates.attributes)).argmax())
            if gains[best] <= gain * (1 + cost) + _NEVER_ZERO:
                break
            name, accepted = candidates.condition(best, order)
            inside = accepted.take(self._binned.bins[name].take(rows)).nonzero()[0]
            if not factors[self._positions[name]] or (term and len(inside) == len(rows)):
                break
            term[name] = accepted & term[name] if name in term else accepted
            rows = rows.take(inside)
            amounts = amounts.take(inside, axis=1)
            gain = max(float(self._gains(amounts.sum(axis=1))), 0)
        return term

    def _gains(self, sums: Array) -> Array:
        """Return the gains of sums of `amounts`. With all four lines, a low CF lessens them."""
        gains = sums[0] / np.sqrt(sums[1] + self._demands.smoothing)
        if len(sums) > 2:
            cf = np.abs(sums[2]) / (sums[3] + _NEVER_ZERO)
            reached = np.minimum(cf / min(self._demands.cf + tuning.CF_MARGIN, 1), 1)
            # Two squarings are several times quicker than a power.
            gains *= np.square(np.square(reached)) * cf**self._demands.purity
        return np.asarray(gains)

    def _factors(self, term: Term, conditions: int) -> Array:
        """Return a factor for each attribute's gains, which is 0 where it may not be tested."""
        count = len(self._preferences)
        if len(term) >= conditions:
            allowed = np.zeros(count)
            allowed[[self._positions[name] for name in term]] = 1
            return allowed
        if self._demands.attribute_share == 1:
            return self._preferences
        drawn = max(round(self._demands.attribute_share * count), _MIN_DRAWN_ATTRIBUTES)
        return np.asarray(self._preferences * (self._generator.permutation(count) < drawn))

    def _place(self, term: Term, amounts: tuple[Array, ...]) -> Array:
        """Move or drop each of a term's conditions, going by all the rows, and return its rows.

        `amounts` are the lines that `_grown` takes, for every row.
        """
        bins = self._binned.bins
        cost = self._demands.condition_cost
        failing = {name: unmet(bins[name], accepted) for name, accepted in term.items()}
        failures = np.zeros(len(self._binned), np.uint8)
        for failed in failing.values():
            failures += failed
        for name in list(term):
            failures -= failing[name]
            rows = (failures == 0).nonzero()[0]
            codes = bins[name].take(rows).astype(np.intp)
            size = len(term[name])
            by_bin = _on_grid(np.array([np.bincount(codes, a.take(rows), size) for a in amounts]))
            if self._candidates.is_ordered(name):
                term[name] = self._best_interval(by_bin, term[name])
            else:
                term[name] = self._best_categories(by_bin, term[name])
            with_and_without = np.array([by_bin @ term[name], by_bin.sum(axis=1)])
            merit_with, merit_without = self._merits(with_and_without.T)
            is_idle = merit_without * (1 + cost) >= max(merit_with, _NEVER_ZERO)
            if is_idle and len(term) > 1:
                del term[name]
            else:
                failures += unmet(bins[name], term[name])
        return np.flatnonzero(failures == 0)

    def _merits(self, sums: Array) -> Array:
        """Return the gain where CF is high enough, and else less than any gain."""
        slope, curvature, right, size = sums
        cf = np.abs(right) / (size + _NEVER_ZERO)
        gains = slope / np.sqrt(curvature + self._demands.smoothing) * cf**self._demands.purity
        surplus = right - self._demands.cf * size
        return np.asarray(np.where(surplus > 0, gains, _INFEASIBLE + surplus))

    def _best_categories(self, by_bin: Array, accepted: Array) -> Array:
        """Return the set of categories with the highest merit. Each of them has some row."""
        # The last two bins hold unseen categories and missing values.
        slopes, curvatures, *_ = by_bin[:, :-2]
        present = np.flatnonzero(by_bin[:, :-2].any(axis=0))
        order = present[np.argsort(-slopes[present] / (curvatures[present] + 1), kind="stable")]
        merits = self._merits(np.cumsum(by_bin[:, order], axis=1))
        if not len(order) or merits.max() < self._merits(by_bin @ accepted):
            return accepted
        best = np.zeros(len(accepted), bool)
        best[order[: merits.argmax() + 1]] = True
        return best

    def _best_interval(self, by_bin: Array, accepted: Array) -> Array:
        """Return the interval with each end where the merit is highest. One end keeps a cut."""
        end = len(accepted) - 1
        cost = self._demands.condition_cost
        below = np.zeros((len(by_bin), end + 1))
        np.add.accumulate(by_bin[:, :end], axis=1, out=below[:, 1:])
        stop = int(accepted.nonzero()[0][-1]) + 1
        start = _best_cut(self._merits(below[:, stop, None] - below[:, :stop]), cost)
        stop = end - _best_cut(self._merits(below[:, :start:-1] - below[:, start, None]), cost)
        if start == 0 and stop == end:
            return accepted
        return run_mask(len(accepted), start, stop)


def _best_cut(merits: Array, cost: float) -> int:
    """Return the best position for an interval's end, from outside. At 0 it is open."""
    if merits[0] > 0 and merits[0] * (1 + cost / 2) >= merits.max():
        return 0
    return middle_best(merits)


def _on_grid(amounts: Array) -> Array:
    return np.asarray(np.rint(amounts * _GRID) / _GRID)
