"""Which rule decides a row, and how sure that is.

A row's outcome is one small number, `4 * rule position + region`. Its class, CF, rule and region
are look-ups in `Outcomes`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..bits import any_bit, first_bits, pack_bits
from ..rules.rule import CategoryScale, RuleSet
from .match import Matcher

REGIONS = ("positive", "boundary", "partial", "unclassified")
POSITIVE, BOUNDARY, PARTIAL, UNCLASSIFIED, SMOOTHED = range(5)
REGION_NAMES = (*REGIONS, "smoothed")
"""The last is for cells whose class a majority filter has changed."""

FARTHEST = 1.0
"""A row farther than this from every rule stays unclassified."""
_CACHED_COSTS = 1 << 17


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What each outcome means. Unclassified has class -1 and rule 0; only a full match has a CF."""

    classes: Array
    certainty: Array
    rule: Array
    region: Array
    lower: Array
    upper: Array
    """With ordered classes, the bounds that certain rules set. Otherwise the class."""

    def __len__(self) -> int:
        return len(self.region)

    @property
    def region_names(self) -> Array:
        return np.asarray(np.array(REGION_NAMES)[self.region])

    @staticmethod
    def of(rules: RuleSet) -> "Outcomes":
        region = np.tile(np.arange(4), len(rules))
        decided = region != UNCLASSIFIED
        classes = np.where(decided, np.repeat([rule.concludes[0] for rule in rules], 4), -1)
        return Outcomes(
            classes=classes,
            certainty=np.where(region < PARTIAL, np.repeat([rule.cf for rule in rules], 4), np.nan),
            rule=np.where(decided, np.repeat([rule.id for rule in rules], 4), 0),
            region=region,
            lower=classes,
            upper=classes,
        )

    def with_smoothed(self, classes: int) -> "Outcomes":
        """One more outcome for each class, which no rule stands behind."""
        codes = np.arange(classes)
        more = (
            codes,
            codes * np.nan,
            codes * 0,
            codes * 0 + SMOOTHED,
            codes * 0 - 1,
            codes * 0 - 1,
        )
        return Outcomes(*map(np.append, vars(self).values(), more))


def nearness(distances: Array, reach: float) -> tuple[Array, Array]:
    """Weights that fall by a factor of e for each `reach`, and each row's least distance."""
    least = np.take_along_axis(distances, distances.argmin(axis=1)[:, None], axis=1)
    weights = least - distances
    weights *= np.float32(1 / reach)
    # The floor keeps exp away from denormal numbers, which are slow.
    return np.exp(np.maximum(weights, np.float32(-60), out=weights), out=weights), least[:, 0]


class BestRule:
    """The first rule that holds decides. Where none does, nearby rules vote if `partial`."""

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        self._matcher, self._partial, self._reach = matcher, partial, rules.reach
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
        self.outcomes, self.width = Outcomes.of(rules), self._rivals.shape[1]
        """`width` is the number of words that a row takes."""
        self.nothing = UNCLASSIFIED
        """The outcome of a row that is unclassified."""

    def matched(self, bins: Sequence[Array]) -> tuple[Array, Array]:
        """Each row's deciding rule or -1, and whether a certain rule of another class holds."""
        words = self._matcher.holding(bins)
        rule = first_bits(words)
        words &= self._rivals.take(self._classes.take(rule), axis=0)
        return rule, any_bit(words)

    def informed(self, bins: Sequence[Array]) -> Array:
        """Whether anything is known of each row."""
        pairs = zip(bins, self._first_unknown, strict=True)
        return np.asarray(np.logical_or.reduce([codes < unknown for codes, unknown in pairs]))

    def _distances(
        self, matcher: Matcher, bins: Sequence[Array], unmatched: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Runs of the rows that the closest rules are to decide, with their distances."""
        rows = np.flatnonzero(unmatched & self.informed(bins)) if self._partial else unmatched[:0]
        step = max(_CACHED_COSTS // len(self._classes), 1)
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            yield part, matcher.distances([codes[part] for codes in bins])

    def __call__(self, bins: Sequence[Array]) -> Array:
        rule, disputed = self.matched(bins)
        outcome: Array = 4 * rule + (disputed | ~self._certain.take(rule))
        outcome[unmatched := rule < 0] = UNCLASSIFIED
        for rows, distances in self._distances(self._matcher, bins, unmatched):
            found, least = self.closest(distances)
            outcome[rows] = np.where(least <= FARTHEST, found, UNCLASSIFIED)
        return outcome

    def closest(self, distances: Array) -> tuple[Array, Array]:
        """The outcome of the winning class's nearest rule, and the least distance."""
        weights, least = nearness(distances, self._reach)
        winner = np.einsum("ij,kj->ik", weights, self._voices).argmax(axis=1)
        return 4 * (distances + self._outsiders.take(winner, axis=0)).argmin(
            axis=1
        ) + PARTIAL, least
