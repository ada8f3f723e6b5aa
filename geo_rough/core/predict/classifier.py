"""Rules applied to columns, at the speed that rasters need."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import CACHED_ROWS, Array
from ..column import Column
from ..rules.deciding import Decider
from ..rules.differences import column_of
from ..rules.rule import RuleSet
from .first_match import BestRule
from .match import Matcher
from .ordered import DominanceDecider
from .score import NO_SCORE, Scorer
from .vote import Vote

_OUTCOME_BYTES = 128 << 20
_SCORE_BYTES = 32 << 20
"""The memory for remembered outcomes, and for the remembered scores of each class."""
_ROWS_TO_REMEMBER = 20_000
"""Fewer rows than this are worked out afresh."""
_CACHED_WORDS = 1 << 17
"""About as many as stay in the processor's cache."""
_SPARE_OUTCOMES = 252
"""The type of an outcome has room for a smoothed cell of each class, and for nodata."""

ByBins: TypeAlias = Callable[[Sequence[Array]], Array]
"""A function that gives a number for each row, from an array of bins for each scale."""

_DECIDERS: dict[Decider, type[BestRule]] = {
    "first": BestRule,
    "vote": Vote,
    "weighted": Vote,
    "dominance": DominanceDecider,
}


def decider_of(rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> BestRule:
    """Return what decides rows in the way that these rules ask for."""
    return _DECIDERS[rules.decider](rules, matcher, partial=partial)


class Classifier:
    """Gives each row its class, its outcome, or its score for a class. Threads may share it.

    Parameters
    ----------
    rules : RuleSet
        The rules to apply.
    partial : bool
        Whether the closest rules decide a row that no rule matches.

    Attributes
    ----------
    outcomes : Outcomes
        The class, CF, rule and region that each outcome stands for.
    unclassified : int
        The outcome of a row that is unclassified.
    """

    def __init__(self, rules: RuleSet, *, partial: bool = True) -> None:
        self._rules = rules
        self._matcher = Matcher(rules)
        self._decider = decider_of(rules, self._matcher, partial=partial)
        self.outcomes = self._decider.outcomes
        self.unclassified = self._decider.unclassified
        self._decide = self._accelerated(self._decider, len(self.outcomes), _OUTCOME_BYTES)

    def predict(self, columns: Mapping[str, Column]) -> Array:
        """Return the position of each row's class, or `NO_CLASS` where the row is unclassified."""
        return np.asarray(self.outcomes.classes[self.decide(columns)])

    def decide(self, columns: Mapping[str, Column]) -> Array:
        """Return each row's outcome, which is an index into the arrays of `outcomes`."""
        return self(self.bins(columns))

    def bins(self, columns: Mapping[str, Column]) -> list[Array]:
        """Return the rows' bins on each scale, so that several calls can share them."""
        return [
            scale.bins(column_of(name, scale.pair, columns))
            for name, scale in self._rules.scales.items()
        ]

    def __call__(self, bins: Sequence[Array]) -> Array:
        """Return each row's outcome, from its bins."""
        return self._decide(bins)

    def scorer(self, code: int) -> ByBins:
        """Return a function from rows' bins to their scores for the class at this position."""
        scorer = Scorer(self._rules, self._matcher, self._decider, code)
        return self._accelerated(scorer, NO_SCORE + 1, _SCORE_BYTES)

    def _accelerated(self, work: ByBins, count: int, max_bytes: int) -> ByBins:
        """Return `work`, run on a few rows at a time, with its results remembered for large jobs.

        `work` gives numbers below `count`, and they may take `max_bytes` of memory.
        """
        sizes = [scale.size for scale in self._rules.scales.values()]
        dtype = np.min_scalar_type(count + _SPARE_OUTCOMES)
        step = min(_CACHED_WORDS // self._decider.width + 1, CACHED_ROWS)
        afresh = partial(_by_runs, work, step, dtype)
        if math.prod(sizes) > np.iinfo(np.int64).max:
            return afresh
        memory = _Memory(sizes, count, afresh, max_bytes)

        def run(bins: Sequence[Array]) -> Array:
            if len(bins[0]) < _ROWS_TO_REMEMBER:
                return afresh(bins)
            return _by_runs(memory, CACHED_ROWS, dtype, bins)

        return run


def _by_runs(work: ByBins, step: int, dtype: DTypeLike, bins: Sequence[Array]) -> Array:
    results = np.empty(len(bins[0]), dtype)
    for start in range(0, len(results), step):
        run = slice(start, start + step)
        results[run] = work([codes[run] for codes in bins])
    return results


class _Memory:
    """Remembers outcomes by combination of bins, of which a scene has far fewer than it has cells.

    A combination's number is its key. The key's low bits choose a slot, and the entry there holds
    the other bits with the outcome, in one word: a hit is exact, and no thread sees half an entry.
    """

    def __init__(self, sizes: list[int], outcome_count: int, decide: ByBins, max_bytes: int):
        self._sizes = sizes
        self._outcome_count = outcome_count
        self._decide = decide
        key_count = math.prod(sizes)
        self._key_type = np.int32 if key_count <= np.iinfo(np.int32).max else np.int64
        # The narrowest word that can hold an entry gives the most slots.
        for dtype in (np.uint16, np.uint32, np.uint64):
            slot_count = min(key_count, max_bytes // dtype().itemsize)
            self._slot_bits = (slot_count - 1).bit_length()
            keys_per_slot = (key_count >> self._slot_bits) + 1
            if keys_per_slot * outcome_count < np.iinfo(dtype).max:
                break
        self._entries: Array = np.zeros(1 << self._slot_bits, dtype)

    def __call__(self, bins: Sequence[Array]) -> Array:
        key: Array = bins[0].astype(self._key_type)
        for codes, size in zip(bins[1:], self._sizes[1:], strict=True):
            key *= size
            np.add(key, codes, out=key, casting="unsafe")
        slots = (key & (len(self._entries) - 1)).astype(np.intp)
        # This is the key's entry for outcome 0. An entry of 0 is empty.
        base = (key >> self._slot_bits).astype(self._entries.dtype) * self._outcome_count + 1
        # Unsigned subtraction wraps, so an empty entry or another key's comes out too large.
        outcome: Array = self._entries.take(slots, mode="clip") - base
        missed = (outcome >= self._outcome_count).nonzero()[0]
        if len(missed):
            outcome[missed] = self._decide([codes.take(missed) for codes in bins])
            self._entries[slots.take(missed)] = outcome.take(missed) + base.take(missed)
        return outcome
