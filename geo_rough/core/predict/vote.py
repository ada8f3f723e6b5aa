"""The decision by a vote: every matching rule adds to its class's sum, and the greatest wins."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..bits import any_bit, first_bits, pack_bits
from ..rules.rule import RuleSet
from .first_match import BestRule
from .match import NEVER_HOLDS, Matcher

_WORD_BITS = 64
_MAX_RULES_IN_WIDE_PARTS = 4096
"""More rules than this are looked up 8 at a time and not 16, as the tables would be too large."""


class Vote(BestRule):
    """Lets the weightiest matching rule of the class with the greatest sum decide.

    Ties go to the first class. Before all that, the first matching rule that overrides decides.

    Each rule has a bit, and each class has whole parts of a word. A table for each part holds the
    sum of every combination of its rules, so one look-up adds up to 16 weights.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        super().__init__(rules, matcher, partial=partial)
        self._part_type = "<u2" if len(rules) <= _MAX_RULES_IN_WIDE_PARTS else "<u1"
        part_bits = 8 * np.dtype(self._part_type).itemsize
        hundredths = np.array([rule.hundredths for rule in rules])
        overrides = np.array([rule.overrides for rule in rules])
        weightiest_first = np.argsort([-(rule.weight or 0) for rule in rules], kind="stable")
        voters = weightiest_first[~overrides[weightiest_first]]
        # Sums are shifted left, with the class counted down in the low bits: the greatest wins.
        self._class_bits = len(rules.classes).bit_length()
        sum_type = np.min_scalar_type(-((int(hundredths.sum()) + 1) << self._class_bits))

        places = [_padded(np.flatnonzero(overrides), part_bits)]
        part = len(places[0]) // part_bits
        self._tables: list[list[tuple[int, Array]]] = []
        """For each class, the position and the table of each of its parts."""
        for code in range(len(rules.classes)):
            own = voters[self._classes[voters] == code]
            tables = []
            for start in range(0, len(own), part_bits):
                sums = _sums_of_subsets(hundredths[own[start : start + part_bits]])
                sums <<= self._class_bits
                if not start:
                    sums += len(rules.classes) - 1 - code
                tables.append((part, sums.astype(sum_type)))
                part += 1
            self._tables.append(tables)
            places.append(_padded(own, part_bits))
        self._rule_at = _padded(np.concatenate(places), _WORD_BITS)
        """The position of the rule that has each bit."""
        self._voters = matcher.arranged(self._rule_at)

        of_class = np.arange(len(rules.classes))[:, None] == self._classes[self._rule_at]
        self._may_decide = pack_bits(of_class | overrides[self._rule_at])
        self._certain_rivals = pack_bits(~of_class & self._certain[self._rule_at])
        self._overrides = overrides
        self.width = len(self._rule_at) // _WORD_BITS

    def sums(self, bins: Sequence[Array]) -> tuple[Array, Array]:
        """Return each class's sum (down) for each row, and the class that overrides, or -1."""
        words = self._voters.holding(bins)
        sums = np.zeros((len(self._tables), len(words)))
        for code, tables in enumerate(self._tables):
            if tables:
                sums[code] = (self._shifted_sum(tables, words) >> self._class_bits) / 100
        overriding = np.full(len(words), -1)
        if self._overrides.any():
            first = first_bits(words)
            rule = self._rule_at.take(first)
            rows = (first >= 0) & self._overrides[rule]
            overriding[rows] = self._classes[rule[rows]]
        return sums, overriding

    def matched(self, bins: Sequence[Array]) -> tuple[Array, Array]:
        """Return each row's deciding rule or -1, and whether a certain rule disputes it."""
        words = self._voters.holding(bins)
        best: Array = np.zeros(len(words), np.int8)
        for tables in filter(None, self._tables):
            best = np.maximum(best, self._shifted_sum(tables, words))
        countdown = (best & ((1 << self._class_bits) - 1)).astype(np.intp)
        winners = len(self._tables) - 1 - countdown
        first = first_bits(words & self._may_decide.take(winners, axis=0))
        rule = np.where(first < 0, -1, self._rule_at.take(first, mode="clip"))
        words &= self._certain_rivals.take(self._classes.take(rule), axis=0)
        return rule, any_bit(words)

    def _shifted_sum(self, tables: Sequence[tuple[int, Array]], words: Array) -> Array:
        parts = words.view(self._part_type)
        (part, table), *others = tables
        total: Array = table.take(parts[:, part], mode="clip")
        for part, table in others:
            total += table.take(parts[:, part], mode="clip")
        return total


def _sums_of_subsets(weights: Array) -> Array:
    """Return for each pattern of bits the sum of the weights whose bits are set."""
    sums = np.zeros(1, np.int64)
    for weight in weights:
        sums = np.concatenate([sums, sums + weight])
    return sums


def _padded(positions: Array, multiple: int) -> Array:
    """Return the positions of rules, filled up with places that no rule takes."""
    return np.pad(positions, (0, -len(positions) % multiple), constant_values=NEVER_HOLDS)
