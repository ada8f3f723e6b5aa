"""Sequential covering in the manner of MODLEM (Stefanowski 1998), on binned attributes.

A rule here is a term: for each attribute that it tests, a mask of the bins that it accepts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ...arrays import Array, count_pairs
from ...rules.rule import Scale

Term: TypeAlias = dict[int, Array]

_HISTOGRAM_ROWS = 2_000
_ROWS_PER_CATEGORY = 20
_BINARY = 2
"""An attribute with this many categories needs no sorting, as each of them is a candidate."""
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
    prior : float
        The class's share of all rows.
    smoothing : float
        Imagined rows at the prior, added to a term's own so that small terms look less sure.
    breadth : float
        The power of a condition's row count in its gain. Above 1 it favours fewer, wider rules.
    parsimony : float
        The certainty that a condition must add to stay in its rule.
    """

    beta: float
    min_support: int
    prior: float
    smoothing: float
    breadth: float
    parsimony: float

    def merit(self, counts: Array) -> Array:
        """Score terms by their smoothed certainty up to 1 - β, and then by their net rows.

        `counts` has a line for the rows of the class, and one for the others. A term with too
        little support scores 0.
        """
        own, others = counts
        smoothed_size = own + others + self.smoothing + _NEVER_ZERO
        certainty = (own + self.smoothing * self.prior) / smoothed_size
        merit = np.minimum(certainty, 1 - self.beta) + _TIE_BREAK * (own - others)
        return np.where(own >= self.min_support, merit, 0.0)


class Coverer:
    """The search for terms among the bins of some attributes.

    Each bin of each attribute has a slot, so that one histogram serves them all. A candidate
    condition accepts a run of slots.

    Parameters
    ----------
    bins : sequence of ndarray
        Each attribute's bin for each row. The rows must be in random order.
    scales : sequence of Scale
    ordered : sequence of bool
        Whether each attribute's bins have an order, so that its conditions are intervals.
    directions : sequence of int
        An ordered attribute with a direction of 1 accepts only high bins, and with -1 only low
        ones. With 0 it accepts either.
    """

    def __init__(
        self,
        bins: Sequence[Array],
        scales: Sequence[Scale],
        ordered: Sequence[bool],
        directions: Sequence[int],
    ) -> None:
        self._bins = bins
        self._scales = scales
        self._ordered = ordered
        self._starts = np.append(0, np.cumsum([scale.size for scale in scales]))
        self._slot_count = self._starts[-1]
        slot_type = np.min_scalar_type(self._slot_count)
        self._slots = np.column_stack(bins).astype(slot_type) + self._starts[:-1].astype(slot_type)

        runs = []
        for index, scale in enumerate(scales):
            start = int(self._starts[index])
            for first, stop in _candidate_runs(scale, ordered[index], directions[index]):
                runs.append((index, start + first, start + stop))
        run_table = np.array(runs, np.intp).reshape(-1, 3)
        self._run_attributes, self._run_firsts, self._run_stops = run_table.T.copy()

        self._sorted_by_purity = []
        self._histogram_rows = _HISTOGRAM_ROWS
        for index, scale in enumerate(scales):
            if not ordered[index] and scale.known_bins > _BINARY:
                self._sorted_by_purity.append(index)
                self._histogram_rows = max(self._histogram_rows, _ROWS_PER_CATEGORY * scale.size)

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
        if not len(self._run_attributes):
            return
        others = np.flatnonzero(outside)
        others_histogram = self._histogram(others)
        own = np.flatnonzero(uncovered)
        while len(own) >= goal.min_support:
            term = self._grow(own, others, others_histogram, goal)
            if not term:
                return
            yield term, self.tune(term, uncovered, outside, goal)
            count_before = len(own)
            own = np.flatnonzero(uncovered)
            if len(own) >= count_before:
                return

    def _histogram(self, rows: Array) -> Array:
        """Count rows by slot. A long list is judged by its start, so that a step costs little."""
        limit = self._histogram_rows
        sample = self._slots.take(rows[:limit], axis=0)
        counts = np.bincount(sample.ravel(), minlength=self._slot_count)
        return counts * (max(len(rows), limit) / limit)

    def _grow(self, own: Array, others: Array, others_histogram: Array, goal: Goal) -> Term:
        """Add the condition with the best information gain until the error is within β."""
        term: Term = {}
        below = np.zeros((2, self._slot_count + 1))
        histograms = np.array([self._histogram(own), others_histogram])
        while True:
            share = len(own) / (len(own) + len(others))
            order = self._purest_first(histograms, share)
            np.add.accumulate(histograms[:, order], axis=1, out=below[:, 1:])
            good, bad = below.take(self._run_stops, axis=1) - below.take(self._run_firsts, axis=1)
            viable = (good > goal.min_support - 0.5).nonzero()[0]
            if not len(viable):
                return term
            good = good[viable]
            bad = bad[viable]
            gains = good**goal.breadth * np.log(good / ((good + bad) * share))
            best = gains.argmax()
            if gains[best] <= _MIN_GAIN:
                return term

            index, accepted = self._condition(int(viable[best]), order)
            bins = self._bins[index]
            others_before = len(others)
            own = own[accepted.take(bins.take(own))]
            others = others[accepted.take(bins.take(others))]
            if len(others) == others_before and term:
                return term
            if index in term:
                accepted = accepted & term[index]
            term[index] = accepted
            if len(others) <= goal.beta * (len(own) + len(others)):
                return term
            histograms[0] = self._histogram(own)
            histograms[1] = self._histogram(others)

    def _purest_first(self, histograms: Array, share: float) -> Array | slice:
        """Return the slots with each attribute's categories sorted, so its best set is a run."""
        if not self._sorted_by_purity:
            return slice(None)
        good, bad = histograms
        purity = np.where(good > 0, (good + share) / (good + bad + 1), 0)
        order = np.arange(len(good))
        for index in self._sorted_by_purity:
            start = self._starts[index]
            stop = start + self._scales[index].known_bins
            order[start:stop] = start + np.argsort(-purity[start:stop], kind="stable")
        return order

    def _condition(self, run: int, order: Array | slice) -> tuple[int, Array]:
        """Return the attribute of a candidate run, and a mask of the bins that it accepts."""
        slots = np.zeros(self._slot_count, bool)
        run_slots = slice(self._run_firsts[run], self._run_stops[run])
        slots[run_slots if isinstance(order, slice) else order[run_slots]] = True
        index = int(self._run_attributes[run])
        return index, slots[self._starts[index] : self._starts[index + 1]]

    def tune(self, term: Term, uncovered: Array, outside: Array, goal: Goal) -> Array:
        """Move or drop each of a term's conditions, given the others, and return its rows."""
        failing = {index: unmet(self._bins[index], accepted) for index, accepted in term.items()}
        failures = np.zeros(len(uncovered), np.uint8)
        for failed in failing.values():
            failures += failed
        counted = uncovered | outside
        for index in list(term):
            failures -= failing[index]
            rows = ((failures == 0) & counted).nonzero()[0]
            size = self._scales[index].size
            histogram = count_pairs(outside.take(rows), self._bins[index].take(rows), (2, size))
            if self._ordered[index]:
                term[index] = _best_interval(histogram, term[index], goal)
            with_and_without = np.array([term[index], np.ones(size)])
            merit_with, merit_without = goal.merit(histogram @ with_and_without.T)
            if len(term) > 1 and merit_without >= merit_with - goal.parsimony:
                del term[index]
            else:
                failures += unmet(self._bins[index], term[index])
        return np.flatnonzero(failures == 0)


def _candidate_runs(scale: Scale, ordered: bool, direction: int) -> list[tuple[int, int]]:
    """Return the first bin and the stop of each condition to try. None accepts missing values."""
    if not ordered and scale.known_bins != _BINARY:
        # These categories are sorted at each step, so that the best set of them comes first.
        return [(0, stop) for stop in range(1, scale.known_bins + 1)]
    end = scale.missing_bin if ordered else scale.known_bins
    runs = []
    if direction <= 0:
        runs += [(0, cut) for cut in range(1, end)]
    if direction >= 0:
        runs += [(cut, end) for cut in range(1, end)]
    return runs


def unmet(bins: Array, accepted: Array) -> Array:
    """Return 1 for each row whose bin is not accepted, and 0 for the others."""
    inside = accepted.nonzero()[0]
    first, last = inside[[0, -1]].astype(bins.dtype)
    failed: Array
    if len(inside) == last - first + 1:
        # Unsigned subtraction wraps, so one comparison tests both ends of a run.
        failed = bins - first > last - first
    else:
        failed = (~accepted).take(bins)
    return failed.view(np.uint8)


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
        start = min_start + _middle_best(merits, start - min_start, may_open=may_open)
    if stop < missing_bin:
        may_open = start != 0
        max_stop = missing_bin if may_open else missing_bin - 1
        merits = goal.merit(below[:, max_stop:start:-1] - below[:, start, None])
        stop = max_stop - _middle_best(merits, max_stop - stop, may_open=may_open)
    interval = np.zeros(len(accepted), bool)
    interval[start:stop] = True
    return interval


def _middle_best(merits: Array, current: int, *, may_open: bool) -> int:
    """Return the best position for a cut, counted from the outside.

    Among equals that is no cut at all, if the end may be open, or else the one with the most room.
    """
    top = merits.max()
    if top <= 0:
        return current
    best = (merits == top).nonzero()[0]
    if may_open and best[0] == 0:
        return 0
    return int(best[len(best) // 2])
