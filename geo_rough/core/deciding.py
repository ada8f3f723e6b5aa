"""Which rule decides a row, and how sure that is.

A row's outcome is one small number, `4 * rule position + region`. Its class, CF, rule and region
are look-ups in `Outcomes`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array
from .matching import Matcher, any_bit, first_bits, pack_bits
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

    @property
    def region_names(self) -> Array:
        return np.asarray(np.array(REGIONS)[self.region])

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

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        self._matcher, self._partial = matcher, partial
        self._classes = np.array([rule.concludes[0] for rule in rules])
        self._certain = rules.certain_flags
        other_class = np.arange(len(rules.classes))[:, None] != self._classes
        self._rivals = pack_bits(other_class & self._certain)
        self._first_unknown = [
            scale.size - 1 - isinstance(scale, CategoryScale) for scale in rules.scales.values()
        ]
        trust = [rule.stated or (rule.support + 0.5) / (sum(rule.counts) + 2) for rule in rules]
        self._voices = (~other_class * np.square(trust)).astype(np.float32)
        self._outsiders = np.where(other_class, np.inf, 0).astype(np.float32)

    def __call__(self, bins: Sequence[Array]) -> Array:
        words = self._matcher.holding(bins)
        rule = first_bits(words)
        unmatched = rule < 0
        words &= self._rivals.take(self._classes.take(rule), axis=0)
        disputed = any_bit(words)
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
                distances = self._matcher.distances([codes[part] for codes in bins])
                near = distances.min(axis=1) <= FARTHEST
                outcome[part] = np.where(near, 4 * self.closest(distances) + PARTIAL, UNCLASSIFIED)
        return outcome

    def closest(self, distances: Array) -> Array:
        """For each row, the nearest rule of the class that wins the vote."""
        # The floor keeps exp away from denormal numbers, which are slow.
        weights = distances.min(axis=1, keepdims=True) - distances
        weights *= np.float32(1 / _VOTE_REACH)
        np.exp(np.maximum(weights, np.float32(-60), out=weights), out=weights)
        winner = np.einsum("ij,kj->ik", weights, self._voices).argmax(axis=1)
        return np.asarray((distances + self._outsiders.take(winner, axis=0)).argmin(axis=1))
