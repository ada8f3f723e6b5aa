"""Which rule decides a row, and how sure that is.

A row's outcome is one small number, `4 * rule position + region`. Its class, CF, rule and region
are look-ups in `Outcomes`.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .approximations import lower
from .columns import Array
from .matching import Matcher, pack_bits
from .rules import CategoryScale, RuleSet

REGIONS = ("positive", "boundary", "partial", "unclassified")
POSITIVE, BOUNDARY, PARTIAL, UNCLASSIFIED = range(4)

FARTHEST = 1.0
"""A row farther than this from every rule stays unclassified."""
_VOTE_REACH = 0.02
_CACHED_COSTS = 1 << 17


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What each outcome means. Unclassified has class -1 and rule 0; only a full match has a CF."""

    classes: Array
    certainty: Array
    rule: Array
    region: Array

    @staticmethod
    def of(rules: RuleSet) -> "Outcomes":
        region = np.tile(np.arange(4), len(rules))
        decided = region != UNCLASSIFIED
        return Outcomes(
            classes=np.where(decided, np.repeat([rule.concludes[0] for rule in rules], 4), -1),
            certainty=np.where(region < PARTIAL, np.repeat([rule.cf for rule in rules], 4), np.nan),
            rule=np.where(decided, np.repeat([rule.id for rule in rules], 4), 0),
            region=region,
        )


class BestRule:
    """The first rule that holds decides. Where none does, nearby rules vote if `partial`."""

    def __init__(self, rules: RuleSet, *, partial: bool = True) -> None:
        self._matcher = Matcher(rules)
        self._partial = partial
        self._classes = np.array([rule.concludes[0] for rule in rules])
        support = np.array([rule.support for rule in rules])
        matched = np.array([sum(rule.counts) for rule in rules])
        self._certain = lower(support, matched, rules.beta)
        other_class = np.arange(len(rules.classes))[:, None] != self._classes
        self._rivals = pack_bits(other_class & self._certain)[self._classes]
        self._first_unknown = [
            scale.size - 1 - isinstance(scale, CategoryScale) for scale in rules.scales.values()
        ]
        self._by_class = np.argsort(self._classes, kind="stable")
        self._voters = Matcher(rules.reordered(self._by_class.tolist()))
        self._voices = (((support + 0.5) / (matched + 2)) ** 2).astype(np.float32)[self._by_class]
        voting, self._class_starts = np.unique(self._classes[self._by_class], return_index=True)
        own = voting[:, None] == self._classes[self._by_class]
        self._outsiders = np.where(own, 0, np.inf).astype(np.float32)

    def __call__(self, bins: Sequence[Array]) -> Array:
        words = self._matcher.holding(bins)
        rule = np.full(len(words), -1)
        for word in reversed(range(words.shape[1])):
            bits = words[:, word]
            # The lowest bit is a power of two, whose float exponent is its position.
            lowest = np.frexp((bits & -bits).astype(np.float32))[1]
            rule += (lowest > 0) * (lowest + (64 * word - 1) - rule)
        unmatched = rule < 0
        words &= self._rivals.take(rule, axis=0)
        disputed = functools.reduce(np.bitwise_or, words.T) != 0
        outcome: Array = 4 * rule + (disputed | ~self._certain.take(rule))
        outcome[unmatched] = UNCLASSIFIED
        if self._partial:
            known = (
                codes < unknown for codes, unknown in zip(bins, self._first_unknown, strict=True)
            )
            rows = np.flatnonzero(unmatched & np.logical_or.reduce(list(known)))
            step = max(_CACHED_COSTS // len(self._classes), 1)
            for start in range(0, len(rows), step):
                part = rows[start : start + step]
                outcome[part] = self._closest([codes[part] for codes in bins])
        return outcome

    def _closest(self, bins: Sequence[Array]) -> Array:
        """The nearest rule of the class that wins the vote."""
        distances = self._voters.distances(bins)
        least = np.take_along_axis(distances, distances.argmin(axis=1)[:, None], axis=1)
        # The floor keeps exp away from denormal numbers, which are slow.
        weights = least - distances
        weights *= np.float32(1 / _VOTE_REACH)
        np.exp(np.maximum(weights, np.float32(-60), out=weights), out=weights)
        weights *= self._voices
        winner = np.add.reduceat(weights, self._class_starts, axis=1).argmax(axis=1)
        distances += self._outsiders.take(winner, axis=0)
        position = distances.argmin(axis=1)
        return np.where(
            least[:, 0] <= FARTHEST, 4 * self._by_class[position] + PARTIAL, UNCLASSIFIED
        )
