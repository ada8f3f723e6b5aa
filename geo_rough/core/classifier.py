"""Rules applied to columns, at the speed that rasters need."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from .columns import Array, Column
from .deciding import BestRule, Outcomes
from .rules import RuleSet

_CHUNK = 1 << 16
_SLOT_BITS = np.uint64(22)
_TAG_BITS = np.uint64(64 - 22)
_SCRAMBLE = 0x9E3779B97F4A7C15  # Odd, so multiplying by it maps 64-bit keys one to one.


class Classifier:
    """Gives each row its outcome. Safe to share between threads.

    An outcome depends on the row's bins alone, and a scene repeats few combinations of bins. So
    outcomes are remembered in a fixed table. An entry holds the rest of its key beside the
    outcome, in one 64-bit word: a hit is exact, and no thread can see half an entry.
    """

    def __init__(self, rules: RuleSet, *, partial: bool = True) -> None:
        self.outcomes = Outcomes.of(rules)
        self._scales = rules.scales
        self._decide = BestRule(rules, partial=partial)
        self._type = np.min_scalar_type(len(self.outcomes.region))
        sizes = [scale.size for scale in rules.scales.values()]
        self._strides = [math.prod(sizes[:index]) for index in range(len(sizes))]
        self._memory = (
            np.zeros(1 << int(_SLOT_BITS), np.uint64) if math.prod(sizes) < 2**64 else None
        )
        self._key_type = np.uint32 if math.prod(sizes) < 2**32 else np.uint64

    def bins(self, columns: Mapping[str, Column]) -> list[Array]:
        return [scale.bins(columns[name]) for name, scale in self._scales.items()]

    def __call__(self, bins: Sequence[Array]) -> Array:
        outcome = np.empty(len(bins[0]), self._type)
        for start in range(0, len(outcome), _CHUNK):
            chunk = [codes[start : start + _CHUNK] for codes in bins]
            if self._memory is None or len(outcome) < _CHUNK // 4:
                outcome[start : start + _CHUNK] = self._decide(chunk)
            else:
                outcome[start : start + _CHUNK] = self._recall(chunk, self._memory)
        return outcome

    def _recall(self, bins: Sequence[Array], memory: Array) -> Array:
        key: Array = bins[0].astype(self._key_type)
        for codes, stride in zip(bins[1:], self._strides[1:], strict=True):
            key += np.multiply(codes, self._key_type(stride), dtype=self._key_type)
        scrambled = np.multiply(key, np.uint64(_SCRAMBLE), dtype=np.uint64)
        slots, tags = (scrambled >> _TAG_BITS).view(np.int64), scrambled << _SLOT_BITS
        # Entries hold outcome + 1. An empty one, or another key's, comes out huge.
        found: Array = (memory.take(slots) ^ tags) - np.uint64(1)
        missed = np.flatnonzero(found >= np.uint64(len(self.outcomes.region)))
        if len(missed):
            _, first, repeats = np.unique(key[missed], return_index=True, return_inverse=True)
            rows = missed[first]
            fresh = self._decide([codes[rows] for codes in bins]).astype(np.uint64)
            memory[slots[rows]] = tags[rows] | (fresh + np.uint64(1))
            found[missed] = fresh[repeats]
        return found
