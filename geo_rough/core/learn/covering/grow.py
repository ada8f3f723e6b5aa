"""Sequential covering in the manner of MODLEM, on binned attributes.

A rule here is a term: for each attribute that it tests, a mask of the bins that it accepts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ...arrays import Array

Term: TypeAlias = dict[int, Array]

_HISTOGRAM_ROWS, _ROWS_A_CATEGORY = 2_000, 20


@dataclass(frozen=True)
class Goal:
    """What the rules of one class aim for."""

    beta: float
    min_support: int
    prior: float
    """The class's share of all rows."""
    smoothing: float
    """Imagined rows at the prior, added to a term's own so that small terms look less sure."""
    breadth: float
    """The power of a condition's row count in its gain. Above 1 it favours fewer, wider rules."""
    parsimony: float
    """The certainty that a condition must add to stay in its rule."""

    def merit(self, counts: Array) -> Array:
        """Smoothed certainty up to 1 - β, then net rows. `counts` is (own class, others)."""
        own, others = counts
        certainty = (own + self.smoothing * self.prior) / (own + others + self.smoothing + 1e-300)
        merit = np.minimum(certainty, 1 - self.beta) + 1e-10 * (own - others)
        return np.asarray(merit * (own >= self.min_support))


class Coverer:
    """Learns terms from each attribute's bins. The rows must be in random order."""

    def __init__(
        self,
        bins: Sequence[Array],
        sizes: Sequence[int],
        ordered: Sequence[bool],
        sides: Sequence[int],
    ):
        """An ordered attribute with a side of 1 accepts only high bins, and of -1 only low ones."""
        self._bins, self._sizes, self._ordered = bins, sizes, ordered
        # Each bin of each attribute has a slot, so that one bincount serves them all.
        self._starts = np.append(0, np.cumsum(sizes))
        slot_type = np.min_scalar_type(self._starts[-1])
        self._slots = np.column_stack(bins).astype(slot_type) + self._starts[:-1].astype(slot_type)
        # A candidate condition accepts a run of slots. No run reaches the missing values.
        runs = []
        for index, size in enumerate(sizes):
            start = int(self._starts[index])
            if ordered[index] or size == 4:
                stop = start + size - (1 if ordered[index] else 2)
                runs += [(index, start, cut) for cut in range(start + 1, stop) if sides[index] <= 0]
                runs += [(index, cut, stop) for cut in range(start + 1, stop) if sides[index] >= 0]
            else:
                runs += [(index, start, cut) for cut in range(start + 1, start + size - 1)]
        self._owner, self._first, self._stop = np.array(runs, np.intp).reshape(-1, 3).T.copy()
        self._sorted = [i for i, size in enumerate(sizes) if not ordered[i] and size > 4]
        self._judged = max([_HISTOGRAM_ROWS, *(_ROWS_A_CATEGORY * sizes[i] for i in self._sorted)])

    def cover(self, fresh: Array, outside: Array, goal: Goal) -> Iterator[tuple[Term, Array]]:
        """Terms and their rows, until none is `fresh`. The caller unmarks the rows covered."""
        others = np.flatnonzero(outside)
        others_histogram, left = self._histogram(others), len(fresh) + 1
        while goal.min_support <= len(own := np.flatnonzero(fresh)) < left and len(self._owner):
            if not (term := self._grow(own, others, others_histogram, goal)):
                return
            left = len(own)
            yield term, self.tune(term, fresh, outside, goal)

    def _histogram(self, rows: Array) -> Array:
        """Rows by slot. A long list is judged by its start, so that a step costs little."""
        sample = self._slots.take(rows[: self._judged], axis=0)
        counts = np.bincount(sample.ravel(), minlength=self._starts[-1])
        return counts * (max(len(rows), self._judged) / self._judged)

    def _grow(self, own: Array, others: Array, others_histogram: Array, goal: Goal) -> Term:
        """Add the condition with the best information gain until the error is within β."""
        term: Term = {}
        below = np.zeros((2, self._starts[-1] + 1))
        histograms = np.array([self._histogram(own), others_histogram])
        while True:
            share = len(own) / (len(own) + len(others))
            order = self._purest_first(histograms, share)
            np.add.accumulate(histograms[:, order], axis=1, out=below[:, 1:])
            good, bad = below.take(self._stop, axis=1) - below.take(self._first, axis=1)
            viable = (good > goal.min_support - 0.5).nonzero()[0]
            good, bad = good[viable], bad[viable]
            gain = good**goal.breadth * np.log(good / ((good + bad) * share))
            if not len(gain) or gain[best := gain.argmax()] <= 1e-6:
                return term
            index, accepted = self._accepted(int(viable[best]), order)
            bins = self._bins[index]
            own, before = own[accepted.take(bins.take(own))], len(others)
            others = others[accepted.take(bins.take(others))]
            if len(others) == before and term:
                return term
            term[index] = accepted & term[index] if index in term else accepted
            if len(others) <= goal.beta * (len(own) + len(others)):
                return term
            histograms[0], histograms[1] = self._histogram(own), self._histogram(others)

    def _purest_first(self, histograms: Array, share: float) -> Array | slice:
        """Slots with each attribute's categories sorted, so that its best set is a run."""
        if not self._sorted:
            return slice(None)
        good, bad = histograms
        purity = np.where(good > 0, (good + share) / (good + bad + 1), 0)
        order = np.arange(len(good))
        for index in self._sorted:
            start, stop = self._starts[index], self._starts[index + 1] - 2
            order[start:stop] = start + np.argsort(-purity[start:stop], kind="stable")
        return order

    def _accepted(self, run: int, order: Array | slice) -> tuple[int, Array]:
        slots = np.zeros(self._starts[-1], bool)
        run_slots = slice(self._first[run], self._stop[run])
        slots[run_slots if isinstance(order, slice) else order[run_slots]] = True
        index = int(self._owner[run])
        return index, slots[self._starts[index] : self._starts[index + 1]]

    def tune(self, term: Term, fresh: Array, outside: Array, goal: Goal) -> Array:
        """Move or drop each condition, given the others. Returns the rows matched in the end."""
        failing = {index: unmet(self._bins[index], accepted) for index, accepted in term.items()}
        failures = np.zeros(len(fresh), np.uint8)
        for rows in failing.values():
            failures += rows
        counted = fresh | outside
        for index in list(term):
            failures -= failing[index]
            rows = ((failures == 0) & counted).nonzero()[0]
            size = self._sizes[index]
            cells = outside.take(rows) * size + self._bins[index].take(rows)
            histogram = np.bincount(cells, minlength=2 * size).reshape(2, size)
            if self._ordered[index]:
                term[index] = _best_interval(histogram, term[index], goal)
            kept, dropped = goal.merit(histogram @ np.array([term[index], np.ones(size)]).T)
            if len(term) > 1 and dropped >= kept - goal.parsimony:
                del term[index]
            else:
                failures += unmet(self._bins[index], term[index])
        return np.flatnonzero(failures == 0)


def unmet(bins: Array, accepted: Array) -> Array:
    """1 for each row whose bin is not accepted, and 0 for the others."""
    inside = accepted.nonzero()[0]
    first, last = inside[[0, -1]].astype(bins.dtype)
    # Unsigned subtraction wraps, so one comparison tests both ends of a run.
    one_run = len(inside) == last - first + 1
    failed: Array = bins - first > last - first if one_run else (~accepted).take(bins)
    return failed.view(np.uint8)


def _best_interval(histogram: Array, accepted: Array, goal: Goal) -> Array:
    """The interval with each of its cuts moved to where the merit is highest."""
    known = len(accepted) - 1
    below = np.zeros((2, known + 1))
    np.add.accumulate(histogram[:, :known], axis=1, out=below[:, 1:])
    inside = accepted.nonzero()[0]
    start, stop = int(inside[0]), int(inside[-1]) + 1
    # One end must keep a cut: an interval that is open on both sides says nothing.
    if start > 0:
        least = int(stop == known)
        merits = goal.merit(below[:, stop, None] - below[:, least:stop])
        start = least + _middle_best(merits, start - least, open_end=not least)
    if stop < known:
        most = known - (start == 0)
        merits = goal.merit(below[:, most:start:-1] - below[:, start, None])
        stop = most - _middle_best(merits, most - stop, open_end=most == known)
    accepted = np.zeros(known + 1, bool)
    accepted[start:stop] = True
    return accepted


def _middle_best(merits: Array, current: int, *, open_end: bool) -> int:
    """The best position. Among equals: no cut at all, or else the one with the most room."""
    top = merits.max()
    if top <= 0:
        return current
    best = (merits == top).nonzero()[0]
    return 0 if open_end and best[0] == 0 else int(best[len(best) // 2])
