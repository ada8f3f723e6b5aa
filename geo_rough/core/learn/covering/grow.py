"""Sequential covering in the manner of MODLEM (Stefanowski 1998), on binned attributes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, count_pairs
from ...rules.rule import Scale
from .. import tuning
from ..terms import Candidates, Term, middle_best, run_mask, unmet

_MIN_GAIN = 1e-6
_TIE_BREAK = 1e-10
_NEVER_ZERO = 1e-300


@dataclass(frozen=True)
class Goal:
    """What the rules of one class aim for.

    Attributes
    ----------
    beta : float
        The admissible error.
    min_support : int
        The number of the class's uncovered rows that a term must match.
    """

    beta: float
    min_support: int

    def merit(self, counts: Array) -> Array:
        """Score terms by their certainty up to 1 - β, and then by their net rows.

        `counts` has a line for the rows of the class, and one for the others. A term with too
        little support scores 0.
        """
        own, others = counts
        certainty = own / (own + others + _NEVER_ZERO)
        merit = np.minimum(certainty, 1 - self.beta) + _TIE_BREAK * (own - others)
        return np.where(own >= self.min_support, merit, 0.0)


class Coverer:
    """The search for terms among the bins of some attributes.

    Parameters
    ----------
    bins : mapping of str to ndarray
        Each attribute's bin for each row. The rows must be in random order.
    scales : mapping of str to Scale
    directions : mapping of str to int
        1 for each criterion that may accept only high bins, and -1 for only low ones.
    """

    def __init__(
        self, bins: Mapping[str, Array], scales: Mapping[str, Scale], directions: Mapping[str, int]
    ) -> None:
        self._bins = bins
        self._candidates = Candidates(bins, scales, directions)
        most_bins = max(scale.size for scale in scales.values())
        self._histogram_rows = max(tuning.HISTOGRAM_ROWS, tuning.ROWS_PER_CATEGORY * most_bins)

    def cover(self, uncovered: Array, outside: Array, goal: Goal) -> Iterator[tuple[Term, Array]]:
        """Yield terms and their rows, for as long as they cover more of a class.

        Parameters
        ----------
        uncovered : ndarray of bool
            The rows of the class that no term covers yet. The caller unmarks them as terms come.
        outside : ndarray of bool
            The rows of the other classes.
        goal : Goal
        """
        if not len(self._candidates):
            return
        others = np.flatnonzero(outside)
        others_histogram = self._histogram(others)
        own = np.flatnonzero(uncovered)
        while len(own) >= goal.min_support:
            term = self._grow(own, others, others_histogram, goal)
            if not term:
                return
            yield term, self._tune(term, uncovered, outside, goal)
            count_before = len(own)
            own = np.flatnonzero(uncovered)
            if len(own) >= count_before:
                return

    def _histogram(self, rows: Array) -> Array:
        """Count rows by slot. A long list is judged by its start, so that a step costs little."""
        limit = self._histogram_rows
        return self._candidates.counts(rows[:limit]) * (max(len(rows), limit) / limit)

    def _grow(self, own: Array, others: Array, others_histogram: Array, goal: Goal) -> Term:
        """Add the condition with the best information gain until the error is within β."""
        term: Term = {}
        histograms = np.array([self._histogram(own), others_histogram])
        while True:
            share = len(own) / (len(own) + len(others))
            sizes = histograms.sum(axis=0)
            order = self._candidates.best_first(histograms[0] - share * sizes, sizes)
            good, bad = self._candidates.sums(histograms, order)
            viable = (good > goal.min_support - 0.5).nonzero()[0]
            if not len(viable):
                return term
            good = good[viable]
            bad = bad[viable]
            gains = good * np.log(good / ((good + bad) * share))
            best = gains.argmax()
            if gains[best] <= _MIN_GAIN:
                return term

            name, accepted = self._candidates.condition(int(viable[best]), order)
            bins = self._bins[name]
            others_before = len(others)
            own = own[accepted.take(bins.take(own))]
            others = others[accepted.take(bins.take(others))]
            if len(others) == others_before and term:
                return term
            if name in term:
                accepted = accepted & term[name]
            term[name] = accepted
            if len(others) <= goal.beta * (len(own) + len(others)):
                return term
            histograms[0] = self._histogram(own)
            histograms[1] = self._histogram(others)

    def _tune(self, term: Term, uncovered: Array, outside: Array, goal: Goal) -> Array:
        """Move or drop each of a term's conditions, given the others, and return its rows."""
        failing = {name: unmet(self._bins[name], accepted) for name, accepted in term.items()}
        failures = np.zeros(len(uncovered), np.uint8)
        for failed in failing.values():
            failures += failed
        counted = uncovered | outside
        for name in list(term):
            failures -= failing[name]
            rows = ((failures == 0) & counted).nonzero()[0]
            size = len(term[name])
            histogram = count_pairs(outside.take(rows), self._bins[name].take(rows), (2, size))
            if self._candidates.is_ordered(name):
                term[name] = _best_interval(histogram, term[name], goal)
            with_and_without = np.array([term[name], np.ones(size)])
            merit_with, merit_without = goal.merit(histogram @ with_and_without.T)
            if len(term) > 1 and merit_without >= merit_with:
                del term[name]
            else:
                failures += unmet(self._bins[name], term[name])
        return np.flatnonzero(failures == 0)


def _best_interval(histogram: Array, accepted: Array, goal: Goal) -> Array:
    """Return the interval with each of its cuts moved to where the merit is highest."""
    missing_bin = len(accepted) - 1
    below = np.zeros((2, missing_bin + 1))
    np.add.accumulate(histogram[:, :missing_bin], axis=1, out=below[:, 1:])
    inside = accepted.nonzero()[0]
    start = int(inside[0])
    stop = int(inside[-1]) + 1
    # One end must keep a cut: an interval that is open on both sides says nothing.
    if start > 0:
        may_open = stop != missing_bin
        min_start = 0 if may_open else 1
        merits = goal.merit(below[:, stop, None] - below[:, min_start:stop])
        start = min_start + _best_cut(merits, start - min_start, may_open=may_open)
    if stop < missing_bin:
        may_open = start != 0
        max_stop = missing_bin if may_open else missing_bin - 1
        merits = goal.merit(below[:, max_stop:start:-1] - below[:, start, None])
        stop = max_stop - _best_cut(merits, max_stop - stop, may_open=may_open)
    return run_mask(len(accepted), start, stop)


def _best_cut(merits: Array, current: int, *, may_open: bool) -> int:
    """Return the best position for a cut, counted from the outside.

    Among equals that is no cut at all, if the end may be open, or else the one with the most room.
    """
    top = merits.max()
    if top <= 0:
        return current
    if may_open and merits[0] == top:
        return 0
    return middle_best(merits)
