"""Terms, which are premises on binned attributes, and the conditions that a term can gain."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from ..arrays import Array
from ..rules.rule import Condition, NumericScale, Scale
from ..rules.scales import condition_on

Term: TypeAlias = dict[str, Array]
"""For each attribute that is tested, a mask of the bins that are accepted."""

_BINARY = 2
"""An attribute with this many categories needs no sorting, as each of them is a candidate."""


class Candidates:
    """The conditions that can be set on some attributes.

    Each bin of each attribute has a slot, so that one histogram serves them all. A candidate
    accepts a run of slots. Categories are first sorted by merit, so that their best set is a run.

    Parameters
    ----------
    bins : mapping of str to ndarray
        Each attribute's bin for each row.
    scales : mapping of str to Scale
        The attributes to use.
    directions : mapping of str to int, optional
        1 for each criterion that may accept only high bins, and -1 for only low ones.
    max_bins : int, optional
        A quantity with more bins than this has them joined in twos or threes, which is quicker.

    Attributes
    ----------
    names : list of str
    slots : ndarray
        For each row, the slot of its value of each attribute.
    attributes : ndarray
        For each candidate, the position of its attribute in `names`.
    """

    def __init__(
        self,
        bins: Mapping[str, Array],
        scales: Mapping[str, Scale],
        directions: Mapping[str, int] | None = None,
        max_bins: int | None = None,
    ) -> None:
        self.names = list(scales)
        self._scales = scales
        self._directions = directions or {}
        self._joined = {name: _joined_bins(scale, max_bins) for name, scale in scales.items()}
        sizes = [int(joined[-1]) + 1 for joined in self._joined.values()]
        self._starts = np.cumsum([0, *sizes]).tolist()
        self._slot_count = self._starts[-1]
        slot_type = np.min_scalar_type(self._slot_count)
        self.slots = np.column_stack(
            [joined.astype(slot_type).take(bins[name]) for name, joined in self._joined.items()]
        )
        self.slots += np.array(self._starts[:-1], slot_type)

        runs = [self._runs_of(name) for name in scales]
        lengths = [len(own) for own in runs]
        self.attributes = np.repeat(np.arange(len(runs)), lengths)
        slot_runs = np.concatenate(runs) + np.repeat(self._starts[:-1], lengths)[:, None]
        self._firsts, self._stops = slot_runs.T.copy()
        self._unordered = [
            slice(start, start + scale.known_bins)
            for start, (name, scale) in zip(self._starts, scales.items(), strict=False)
            if not self.is_ordered(name) and scale.known_bins > _BINARY
        ]

    def __len__(self) -> int:
        return len(self.attributes)

    def is_ordered(self, name: str) -> bool:
        """Return whether an attribute's bins have an order, so its conditions are intervals."""
        return isinstance(self._scales[name], NumericScale) or name in self._directions

    def _runs_of(self, name: str) -> Array:
        """Return the first bin and the stop of each candidate. None accepts missing values."""
        scale = self._scales[name]
        if not self.is_ordered(name) and scale.known_bins != _BINARY:
            stops = np.arange(1, scale.known_bins + 1)
            return np.column_stack([np.zeros_like(stops), stops])
        end = self._joined[name][scale.missing_bin] if self.is_ordered(name) else scale.known_bins
        cuts = np.arange(1, end)
        direction = self._directions.get(name, 0)
        runs = []
        if direction <= 0:
            runs.append(np.column_stack([np.zeros_like(cuts), cuts]))
        if direction >= 0:
            runs.append(np.column_stack([cuts, np.full_like(cuts, end)]))
        return np.concatenate(runs)

    def counts(self, rows: Array) -> Array:
        """Return how many of these rows are in each slot."""
        return np.bincount(self.slots.take(rows, axis=0).ravel(), minlength=self._slot_count)

    def histograms(self, rows: Array, amounts: Array) -> Array:
        """Return sums by slot, for each line of `amounts`, which has a column for each row."""
        slots = self.slots.take(rows, axis=0).ravel().astype(np.intp)
        repeated = amounts.repeat(len(self.names), axis=1)
        return np.array([np.bincount(slots, line, self._slot_count) for line in repeated])

    def best_first(self, gains: Array, sizes: Array) -> Array | None:
        """Return the slots with categories sorted by gain for size, or None if there are none."""
        if not self._unordered:
            return None
        order = np.arange(self._slot_count)
        for slots in self._unordered:
            # A category that no row has here goes last, so that no condition names it.
            merit = np.where(sizes[slots] > 0, gains[slots] / (sizes[slots] + 1), -np.inf)
            order[slots] = slots.start + np.argsort(-merit, kind="stable")
        return order

    def sums(self, histograms: Array, order: Array | None) -> Array:
        """Return for each histogram its sum over each candidate's slots."""
        below = np.zeros((len(histograms), self._slot_count + 1))
        in_order = histograms if order is None else histograms.take(order, axis=1)
        np.add.accumulate(in_order, axis=1, out=below[:, 1:])
        return np.asarray(below.take(self._stops, axis=1) - below.take(self._firsts, axis=1))

    def condition(self, candidate: int, order: Array | None) -> tuple[str, Array]:
        """Return a candidate's attribute, and a mask of the bins that it accepts."""
        index = self.attributes[candidate]
        run = slice(self._firsts[candidate], self._stops[candidate])
        slots = np.zeros(self._slot_count, bool)
        slots[run if order is None else order[run]] = True
        name = self.names[index]
        return name, slots[self._starts[index] :].take(self._joined[name])


def _joined_bins(scale: Scale, max_bins: int | None) -> Array:
    """Return the coarser bin that each of a scale's bins falls in. Missing values stay apart."""
    bins = np.arange(scale.size)
    if max_bins is None or not isinstance(scale, NumericScale):
        return bins
    joined = bins[:-1] // math.ceil(scale.known_bins / max_bins)
    return np.append(joined, joined[-1] + 1)


def unmet(bins: Array, accepted: Array) -> Array:
    """Return 1 for each row whose bin is not accepted, and 0 for the others."""
    inside = accepted.nonzero()[0]
    first = bins.dtype.type(inside[0])
    last = bins.dtype.type(inside[-1])
    failed: Array
    if len(inside) == last - first + 1:
        # Unsigned subtraction wraps, so one comparison tests both ends of a run.
        failed = bins - first > last - first
    else:
        failed = (~accepted).take(bins)
    return failed.view(np.uint8)


def rows_meeting(term: Term, bins: Mapping[str, Array]) -> Array:
    """Return the positions of the rows that meet all of a term's conditions."""
    failing = (unmet(bins[name], accepted) for name, accepted in term.items())
    return np.flatnonzero(functools.reduce(np.bitwise_or, failing) == 0)


def conditions_of(term: Term, scales: Mapping[str, Scale]) -> tuple[Condition, ...]:
    """Return a term with conditions on values in place of its masks of bins."""
    conditions = []
    for name, accepted in term.items():
        bins = np.flatnonzero(accepted[: scales[name].known_bins]).tolist()
        conditions.append(condition_on(name, scales[name], bins))
    return tuple(conditions)


def run_mask(size: int, start: int, stop: int) -> Array:
    """Return a mask of `size` bins that accepts those from `start` up to `stop`."""
    accepted = np.zeros(size, bool)
    accepted[start:stop] = True
    return accepted


def middle_best(merits: Sequence[float] | Array) -> int:
    """Return the middle one of the best positions for a cut, which has the most room."""
    best = np.flatnonzero(merits == np.max(merits))
    return int(best[len(best) // 2])
