"""An ensemble's decision: every matching rule votes for its class."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Array
from ..bits import any_bit, bit_counts, first_bits, pack_bits
from ..rules.rule import RuleSet
from .first_match import BestRule
from .match import NEVER_HOLDS, Matcher

_WORD_BITS = 64


class Vote(BestRule):
    """Lets the best matching rule of the class with the most votes decide.

    Ties go to the first class. Each vote has a bit and each class has whole words, so that
    counting bits is voting.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        super().__init__(rules, matcher, partial=partial)
        votes = np.array([rule.votes for rule in rules])
        ballots = []
        for code in range(len(rules.classes)):
            own = np.flatnonzero(self._classes == code)
            ballots.append(_in_whole_words(np.repeat(own, votes[own])))
        self._ballots = np.concatenate(ballots)
        """The position of the rule that casts each bit's vote."""
        self._starts = np.cumsum([0, *(len(own) // _WORD_BITS for own in ballots)])
        """The first word of each class, and the end of the last."""
        self._voters = matcher.arranged(self._ballots)
        self._certain_ballots = pack_bits(self._certain[self._ballots][None])[0]
        self.width = len(self._ballots) // _WORD_BITS

    def votes(self, bins: Sequence[Array]) -> Array:
        """Return the votes of each class, with a line for each row."""
        return self._tallies(self._voters.holding(bins))

    def matched(self, bins: Sequence[Array]) -> tuple[Array, Array]:
        """Return each row's deciding rule or -1, and whether a certain rule disputes it."""
        words = self._voters.holding(bins)
        winners = self._tallies(words).argmax(axis=1)
        rule = np.empty(len(words), np.intp)
        for code, (start, stop) in enumerate(pairwise(self._starts)):
            rows = np.flatnonzero(winners == code)
            first = first_bits(words[rows, start:stop])
            rule[rows] = np.where(first < 0, -1, self._ballots[_WORD_BITS * start + first])
            # What is left are the votes for other classes.
            words[rows, start:stop] = 0
        words &= self._certain_ballots
        return rule, any_bit(words)

    def _tallies(self, words: Array) -> Array:
        return np.add.reduceat(bit_counts(words), self._starts[:-1], axis=1, dtype=np.int32)


def _in_whole_words(ballots: Array) -> Array:
    """Return a class's ballots, filled up with blanks. Even a class with none gets a word."""
    blanks = -len(ballots) % _WORD_BITS if len(ballots) else _WORD_BITS
    return np.pad(ballots, (0, blanks), constant_values=NEVER_HOLDS)
