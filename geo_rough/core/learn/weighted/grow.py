"""Growing one rule for a class, where its weight would lower the loss most."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Array
from .. import tuning
from ..binned import Binned
from ..terms import Candidates, Term
from .gain import NEVER_ZERO, Demands, Gain, on_grid
from .loss import Voter
from .place import place

_MIN_DRAWN_ATTRIBUTES = 3


class Grower:
    """The search for rules on some attributes.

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
        binned = self._binned
        right = self._sizes * (binned.outcomes == code)
        amounts = (slopes, curvatures, right, self._sizes)
        least_rows = (self._demands.support - 0.5) / max(binned.stands_for[code], 1)
        gain = Gain(self._demands, least_rows * self._demands.cf_weights[code])
        rows, chances = self._draw(slopes)
        term = dict(start or {})
        for name, accepted in term.items():
            inside = accepted.take(binned.bins[name].take(rows))
            rows = rows[inside]
            chances = chances[inside]
        drawn = on_grid(np.array([line.take(rows) for line in amounts]) / chances)
        self._extend(term, rows, drawn, conditions, gain)
        matched = place(term, binned.bins, amounts, self._candidates, gain)
        return None if matched is None else Voter(term, code, matched)

    def _draw(self, slopes: Array) -> tuple[Array, Array]:
        """Return some rows, and the chance that each had. Half are drawn by how wrong they are."""
        chances = np.abs(slopes)
        chances += chances.mean() + NEVER_ZERO
        chances *= self._search_rows / chances.sum()
        start = self._generator.randint(len(slopes))
        rows = np.flatnonzero(self._lots[start : start + len(slopes)] < chances)
        return rows, np.minimum(chances.take(rows), 1)

    def _extend(self, term: Term, rows: Array, amounts: Array, conditions: int, gain: Gain) -> None:
        """Add the condition with the best gain to a term, for as long as that rises.

        `amounts` has a line for each of the four sums, and a column for each of the term's `rows`.
        """
        candidates = self._candidates
        needs_support = self._demands.support > tuning.USUAL_SUPPORT
        for _ in range(conditions - len(term) + tuning.SPARE_STEPS):
            # The first conditions may pass through a low CF on their way to a high one.
            is_late = len(term) >= min(conditions, len(candidates.names)) - 1
            lines = amounts if is_late or needs_support else amounts[:2]
            histograms = candidates.histograms(rows, lines)
            order = candidates.best_first(histograms[0], histograms[1])
            gains = gain.estimate(candidates.sums(histograms, order))
            factors = self._factors(term, conditions)
            best = int((gains * factors.take(candidates.attributes)).argmax())
            so_far = max(float(gain.estimate(amounts.sum(axis=1))), 0) if term else 0
            if gains[best] <= so_far * (1 + self._demands.condition_cost) + NEVER_ZERO:
                return
            name, accepted = candidates.condition(best, order)
            inside = accepted.take(self._binned.bins[name].take(rows)).nonzero()[0]
            if not factors[self._positions[name]] or (term and len(inside) == len(rows)):
                return
            term[name] = accepted & term[name] if name in term else accepted
            rows = rows.take(inside)
            amounts = amounts.take(inside, axis=1)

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
