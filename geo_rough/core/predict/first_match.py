"""Which rule decides a row, and how sure that is.

A row's outcome is one small number, `4 * rule position + region`. Its class, CF, rule and region
are look-ups in `Outcomes`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..bits import any_bit, first_bits, pack_bits
from ..rules.rule import Rule, RuleSet
from .match import Matcher

REGIONS = ("positive", "boundary", "partial", "unclassified")
POSITIVE, BOUNDARY, PARTIAL, UNCLASSIFIED, SMOOTHED = range(5)
REGION_NAMES = (*REGIONS, "smoothed")
"""The last is for cells whose class a majority filter has changed."""
OUTCOMES_PER_RULE = len(REGIONS)

NO_CLASS = -1
"""The class position of a row that is unclassified."""
NO_RULE = 0
"""The rule number of a row that no rule decides."""

FARTHEST = 1.0
"""A row farther than this from every rule stays unclassified."""
_LEAST_EXPONENT = np.float32(-60)
"""This floor keeps exp away from denormal numbers, which are slow."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What each outcome means. Every array has an entry for each outcome.

    Attributes
    ----------
    classes : numpy.ndarray
        The position of the class, or `NO_CLASS`.
    certainty : numpy.ndarray
        The deciding rule's CF, or NaN where it does not match in full.
    rule : numpy.ndarray
        The deciding rule's number, or `NO_RULE`.
    region : numpy.ndarray
        The position of the region in `REGION_NAMES`.
    lower, upper : numpy.ndarray
        With ordered classes, the bounds that certain rules set. Otherwise the class.
    """

    classes: Array
    certainty: Array
    rule: Array
    region: Array
    lower: Array
    upper: Array

    def __len__(self) -> int:
        return len(self.region)

    @property
    def region_names(self) -> Array:
        """The name of each outcome's region."""
        return np.asarray(np.array(REGION_NAMES)[self.region])

    @staticmethod
    def of(rules: RuleSet) -> "Outcomes":
        """Return the outcomes of rules that each conclude one class."""
        region = np.tile(np.arange(OUTCOMES_PER_RULE), len(rules))
        decided = region != UNCLASSIFIED
        concluded = np.repeat([rule.concludes[0] for rule in rules], OUTCOMES_PER_RULE)
        certainty = np.repeat([rule.cf for rule in rules], OUTCOMES_PER_RULE)
        numbers = np.repeat([rule.id for rule in rules], OUTCOMES_PER_RULE)
        classes = np.where(decided, concluded, NO_CLASS)
        return Outcomes(
            classes=classes,
            certainty=np.where(region < PARTIAL, certainty, np.nan),
            rule=np.where(decided, numbers, NO_RULE),
            region=region,
            lower=classes,
            upper=classes,
        )

    def with_smoothed(self, classes: int) -> "Outcomes":
        """Return these outcomes and one more for each class, which no rule stands behind."""
        return Outcomes(
            classes=np.append(self.classes, np.arange(classes)),
            certainty=np.append(self.certainty, np.full(classes, np.nan)),
            rule=np.append(self.rule, np.full(classes, NO_RULE)),
            region=np.append(self.region, np.full(classes, SMOOTHED)),
            lower=np.append(self.lower, np.full(classes, NO_CLASS)),
            upper=np.append(self.upper, np.full(classes, NO_CLASS)),
        )


def nearness(distances: Array, reach: float) -> tuple[Array, Array]:
    """Return weights that fall by a factor of e for each `reach`, and each row's least distance.

    `distances` has a line for each row and a column for each rule. The nearest rule weighs 1.
    """
    least = np.take_along_axis(distances, distances.argmin(axis=1)[:, None], axis=1)
    weights = least - distances
    weights *= np.float32(1 / reach)
    np.maximum(weights, _LEAST_EXPONENT, out=weights)
    np.exp(weights, out=weights)
    return weights, least[:, 0]


def _smoothed_certainty(rule: Rule) -> float:
    """Return the CF that a rule states, or else its counted one, lowered where it has few rows."""
    return rule.stated or (rule.support + 0.5) / (sum(rule.counts) + 2)


class BestRule:
    """Lets the first rule that holds decide. Where none does, nearby rules vote if `partial`.

    Attributes
    ----------
    outcomes : Outcomes
        What each outcome means.
    unclassified : int
        The outcome of a row that is unclassified.
    width : int
        The number of 64-bit words that a row takes while it is matched.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        self._matcher = matcher
        self._partial = partial
        self._reach = rules.reach
        self._known_bins = [scale.known_bins for scale in rules.scales.values()]
        self._classes = np.array([rule.concludes[0] for rule in rules])
        self._certain = rules.certain_flags

        # These have a line for each class and a column for each rule.
        other_class = np.arange(len(rules.classes))[:, None] != self._classes
        self._certain_rivals = pack_bits(other_class & self._certain)
        vote_weights = np.square([_smoothed_certainty(rule) for rule in rules])
        self._vote_weights = np.where(other_class, 0, vote_weights).astype(np.float32)
        self._rival_penalty = np.where(other_class, np.inf, 0).astype(np.float32)

        self.outcomes = Outcomes.of(rules)
        self.unclassified = UNCLASSIFIED
        self.width = self._certain_rivals.shape[1]

    def __call__(self, bins: Sequence[Array]) -> Array:
        """Return each row's outcome."""
        rule, disputed = self.matched(bins)
        doubtful = disputed | ~self._certain.take(rule)
        # As numbers, False is POSITIVE and True is BOUNDARY, which saves a pass over the rows.
        outcome: Array = OUTCOMES_PER_RULE * rule + doubtful
        unmatched = rule < 0
        outcome[unmatched] = UNCLASSIFIED
        for rows, distances in self._distances(self._matcher, bins, unmatched):
            closest, least = self.closest(distances)
            outcome[rows] = np.where(least <= FARTHEST, closest, UNCLASSIFIED)
        return outcome

    def matched(self, bins: Sequence[Array]) -> tuple[Array, Array]:
        """Return each row's deciding rule or -1, and whether a certain rule disputes it."""
        words = self._matcher.holding(bins)
        rule = first_bits(words)
        words &= self._certain_rivals.take(self._classes.take(rule), axis=0)
        return rule, any_bit(words)

    def informed(self, bins: Sequence[Array]) -> Array:
        """Return whether any value of each row is known."""
        known = [codes < count for codes, count in zip(bins, self._known_bins, strict=True)]
        return np.asarray(np.logical_or.reduce(known))

    def closest(self, distances: Array) -> tuple[Array, Array]:
        """Return the outcome of the winning class's nearest rule, and the least distance."""
        weights, least = nearness(distances, self._reach)
        winner = np.einsum("ij,kj->ik", weights, self._vote_weights).argmax(axis=1)
        rule = (distances + self._rival_penalty.take(winner, axis=0)).argmin(axis=1)
        return OUTCOMES_PER_RULE * rule + PARTIAL, least

    def _distances(
        self, matcher: Matcher, bins: Sequence[Array], unmatched: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Yield runs of the rows that the closest rules are to decide, with their distances."""
        if self._partial:
            yield from matcher.distance_runs(bins, unmatched & self.informed(bins))
