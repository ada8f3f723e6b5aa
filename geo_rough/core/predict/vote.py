"""An ensemble's decision: every matching rule votes for its class."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..bits import any_bit, bit_counts, first_bits, pack_bits
from ..rules.rule import RuleSet
from .first_match import BestRule
from .match import Matcher


class Vote(BestRule):
    """The winning class's best matching rule is the deciding one. Ties go to the first class."""

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        super().__init__(rules, matcher, partial=partial)
        # A bit for each vote, and whole words for each class, so that counting bits is voting.
        ballots, votes = [], [rule.votes for rule in rules]
        for code in range(len(rules.classes)):
            own = np.repeat(np.arange(len(rules)), votes * (self._classes == code))
            ballots.append(np.pad(own, (0, -len(own) % 64 if len(own) else 64), constant_values=-1))
        self._ballots = np.concatenate(ballots)
        self._starts = np.cumsum([0, *(len(each) // 64 for each in ballots)])
        self._voters = matcher.arranged(self._ballots)
        self._certain_ballots = pack_bits(self._certain[self._ballots][None])[0]
        self.width = len(self._ballots) // 64

    def _tallies(self, words: Array) -> Array:
        return np.add.reduceat(bit_counts(words), self._starts[:-1], axis=1, dtype=np.int32)

    def votes(self, bins: Sequence[Array]) -> Array:
        """For each row, the votes of each class."""
        return self._tallies(self._voters.holding(bins))

    def matched(self, bins: Sequence[Array]) -> tuple[Array, Array]:
        words = self._voters.holding(bins)
        winners, rule = self._tallies(words).argmax(axis=1), np.empty(len(words), np.intp)
        for code, (start, stop) in enumerate(zip(self._starts, self._starts[1:], strict=False)):
            rows = np.flatnonzero(winners == code)
            first = first_bits(words[rows, start:stop])
            rule[rows] = np.where(first < 0, -1, self._ballots[64 * start + first])
            words[rows, start:stop] = 0
        words &= self._certain_ballots
        return rule, any_bit(words)
