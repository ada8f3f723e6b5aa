"""Rules applied to columns, at the speed that rasters need."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from .columns import CACHED_ROWS, Array, Column
from .deciding import BestRule, Outcomes
from .matching import Matcher
from .rules import RuleSet

_MEMORY_BYTES = 128 << 20
_ROWS_TO_REMEMBER = 20_000
_MOST_WORDS = 1 << 19


class Classifier:
    """Gives each row its outcome. Safe to share between threads."""

    def __init__(self, rules: RuleSet, *, partial: bool = True) -> None:
        self.outcomes = Outcomes.of(rules)
        self._scales = rules.scales
        self._decide = BestRule(rules, Matcher(rules), partial=partial)
        self._run = min(CACHED_ROWS, _MOST_WORDS * 64 // len(rules) + 1)
        sizes, count = [scale.size for scale in rules.scales.values()], len(self.outcomes.region)
        self._memory = _Memory(sizes, count, self._decide) if math.prod(sizes) < 2**63 else None

    def bins(self, columns: Mapping[str, Column]) -> list[Array]:
        return [scale.bins(columns[name]) for name, scale in self._scales.items()]

    def __call__(self, bins: Sequence[Array]) -> Array:
        outcome = np.empty(len(bins[0]), np.min_scalar_type(len(self.outcomes.region)))
        decide = (
            self._memory if self._memory and len(outcome) >= _ROWS_TO_REMEMBER else self._decide
        )
        for start in range(0, len(outcome), self._run):
            run = slice(start, start + self._run)
            outcome[run] = decide([codes[run] for codes in bins])
        return outcome


class _Memory:
    """Outcomes by combination of bins, of which a scene has far fewer than it has cells.

    A combination's number is its key. The key's low bits choose a slot, and the entry there holds
    the other bits with the outcome, in one word: a hit is exact, and no thread sees half an entry.
    """

    def __init__(self, sizes: list[int], outcomes: int, decide: Callable[[Sequence[Array]], Array]):
        self._sizes, self._outcomes, self._decide = sizes, outcomes, decide
        keys = math.prod(sizes)
        self._key_type = np.int32 if keys < 2**31 else np.int64
        for dtype in (np.uint16, np.uint32, np.uint64):
            self._slot_bits = (min(keys, _MEMORY_BYTES // dtype().itemsize) - 1).bit_length()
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
