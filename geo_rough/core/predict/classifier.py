"""Rules applied to columns, at the speed that rasters need."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import CACHED_ROWS, Array
from ..column import Column
from ..rules.rule import RuleSet
from .first_match import BestRule
from .match import Matcher
from .ordered import DominanceDecider
from .score import NO_SCORE, Scorer
from .vote import Vote

_OUTCOME_BYTES, _SCORE_BYTES = 128 << 20, 32 << 20
_ROWS_TO_REMEMBER = 20_000
_CACHED_WORDS = 1 << 17
_SPARE_OUTCOMES = 252
"""For a smoothed cell of each class, and for nodata."""

ByBins: TypeAlias = Callable[[Sequence[Array]], Array]


_DECIDERS: dict[str, type[BestRule]] = {
    "first": BestRule,
    "vote": Vote,
    "dominance": DominanceDecider,
}


def decider_of(rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> BestRule:
    return _DECIDERS[rules.decider](rules, matcher, partial=partial)


class Classifier:
    """Gives each row its outcome, or its score for a class. Safe to share between threads."""

    def __init__(self, rules: RuleSet, *, partial: bool = True) -> None:
        self._rules, self._matcher = rules, Matcher(rules)
        self._decider = decider_of(rules, self._matcher, partial=partial)
        self.outcomes, self.nothing = self._decider.outcomes, self._decider.nothing
        self._decide = self._in_runs(self._decider, len(self.outcomes), _OUTCOME_BYTES)

    def predict(self, columns: Mapping[str, Column]) -> Array:
        """Return the position of each row's class, or -1 where the row is unclassified."""
        return np.asarray(self.outcomes.classes[self.decide(columns)])

    def decide(self, columns: Mapping[str, Column]) -> Array:
        """Return each row's outcome, which is an index into the arrays of `outcomes`."""
        return self(self.bins(columns))

    def bins(self, columns: Mapping[str, Column]) -> list[Array]:
        return [scale.bins(columns[name]) for name, scale in self._rules.scales.items()]

    def __call__(self, bins: Sequence[Array]) -> Array:
        return self._decide(bins)

    def scorer(self, code: int) -> ByBins:
        scorer = Scorer(self._rules, self._matcher, self._decider, code)
        return self._in_runs(scorer, NO_SCORE + 1, _SCORE_BYTES)

    def _in_runs(self, work: ByBins, count: int, room: int) -> ByBins:
        """`work` gives numbers below `count`, which are remembered in `room` bytes."""
        sizes = [scale.size for scale in self._rules.scales.values()]
        dtype = np.min_scalar_type(count + _SPARE_OUTCOMES)
        plain = partial(
            _by_runs, work, min(_CACHED_WORDS // self._decider.width + 1, CACHED_ROWS), dtype
        )
        if math.prod(sizes) >= 2**63:
            return plain
        remembering = partial(_by_runs, _Memory(sizes, count, plain, room), CACHED_ROWS, dtype)
        return lambda bins: (remembering if len(bins[0]) >= _ROWS_TO_REMEMBER else plain)(bins)


def _by_runs(work: ByBins, step: int, dtype: DTypeLike, bins: Sequence[Array]) -> Array:
    found = np.empty(len(bins[0]), dtype)
    for start in range(0, len(found), step):
        found[start : start + step] = work([codes[start : start + step] for codes in bins])
    return found


class _Memory:
    """Outcomes by combination of bins, of which a scene has far fewer than it has cells.

    A combination's number is its key. The key's low bits choose a slot, and the entry there holds
    the other bits with the outcome, in one word: a hit is exact, and no thread sees half an entry.
    """

    def __init__(self, sizes: list[int], outcomes: int, decide: ByBins, room: int):
        self._sizes, self._outcomes, self._decide = sizes, outcomes, decide
        keys = math.prod(sizes)
        self._key_type = np.int32 if keys < 2**31 else np.int64
        for dtype in (np.uint16, np.uint32, np.uint64):
            self._slot_bits = (min(keys, room // dtype().itemsize) - 1).bit_length()
            if ((keys >> self._slot_bits) + 1) * outcomes < np.iinfo(dtype).max:
                break
        self._entries: Array = np.zeros(1 << self._slot_bits, dtype)

    def __call__(self, bins: Sequence[Array]) -> Array:
        key: Array = bins[0].astype(self._key_type)
        for codes, size in zip(bins[1:], self._sizes[1:], strict=True):
            key *= size
            np.add(key, codes, out=key, casting="unsafe")
        slots = (key & (len(self._entries) - 1)).astype(np.intp)
        first = (key >> self._slot_bits).astype(self._entries.dtype) * self._outcomes + 1
        # Unsigned subtraction wraps, so an empty entry or another key's comes out too large.
        found: Array = self._entries.take(slots, mode="clip") - first
        missed = (found >= self._outcomes).nonzero()[0]
        if len(missed):
            found[missed] = self._decide([codes.take(missed) for codes in bins])
            self._entries[slots.take(missed)] = found.take(missed) + first.take(missed)
        return found
