"""Rules of the form "at least" and "at most", and the class that they give together.

At each step between two classes, the first rule that speaks of it says which side a row is on.
Improving a criterion can only add "at least" rules and take "at most" rules away, so the class
never falls.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..bits import first_bits, pack_bits
from ..rules.rule import RuleSet
from .first_match import (
    BOUNDARY,
    FARTHEST,
    NO_CLASS,
    OUTCOMES_PER_RULE,
    PARTIAL,
    POSITIVE,
    UNCLASSIFIED,
    BestRule,
    Outcomes,
)
from .match import Matcher


def bounds_of_rules(rules: RuleSet) -> tuple[Array, Array]:
    """Return whether each rule is an "at least", and the position of the class that it names."""
    upward = np.array([rule.concludes[0] > 0 for rule in rules])
    named = np.array([rule.named for rule in rules])
    return upward, named


def speaking_of(step: int, upward: Array, named: Array) -> Array:
    """Return which rules put a row at or above the class at position `step`, or below it."""
    return np.asarray(np.where(upward, named >= step, named < step))


class DominanceDecider(BestRule):
    """Decides among ordered classes, one step between two classes at a time.

    An outcome is `(4 * rule + region) * K² + K * lower bound + upper bound`, for K classes.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        super().__init__(rules, matcher, partial=partial)
        self._class_count = len(rules.classes)
        self._upward, self._named = bounds_of_rules(rules)

        # These have a line for each step and a column for each rule.
        steps = range(1, self._class_count)
        speaking = np.array([speaking_of(step, self._upward, self._named) for step in steps])
        self._speaking = pack_bits(speaking)
        self._sure_above = pack_bits(speaking & self._certain & self._upward)
        self._sure_below = pack_bits(speaking & self._certain & ~self._upward)

        self._speakers: list[tuple[int, Array, Matcher]] = []
        """Each step that has rules, with their positions and a matcher for them alone."""
        for step, flags in enumerate(speaking):
            positions = np.flatnonzero(flags)
            if len(positions):
                self._speakers.append((step, positions, matcher.among(positions)))

        self.outcomes = self._with_every_pair_of_bounds(self.outcomes)
        self.unclassified = UNCLASSIFIED * self._class_count**2

    def __call__(self, bins: Sequence[Array]) -> Array:
        """Return each row's outcome."""
        words = self._matcher.holding(bins)
        firsts = np.array([first_bits(words & speaking) for speaking in self._speaking])
        by_word = np.ascontiguousarray(words.T)
        lower = _steps_with_any(by_word, self._sure_above)
        upper = self._class_count - 1 - _steps_with_any(by_word, self._sure_below)

        unspoken = firsts < 0
        gaps = np.zeros(firsts.shape, np.float32)
        for step, positions, matcher in self._speakers:
            for rows, distances in self._distances(matcher, bins, unspoken[step]):
                firsts[step, rows], gaps[step, rows] = _nearest(distances, positions)

        region = np.where(lower == upper, POSITIVE, BOUNDARY)
        region[unspoken.any(axis=0)] = PARTIAL
        rule, gap = self._deciding_rule(firsts, gaps)
        unclassified = (rule < 0) | (gap > FARTHEST)
        if not self._partial:
            unclassified |= region == PARTIAL
        outcome = np.where(unclassified, UNCLASSIFIED, OUTCOMES_PER_RULE * rule + region)
        return self._bounded(outcome, lower, upper)

    def closest(self, distances: Array) -> tuple[Array, Array]:
        """Return the outcome and its gap, where each step's nearest rule stands for the first."""
        firsts = np.full((self._class_count - 1, len(distances)), -1)
        gaps = np.zeros(firsts.shape, np.float32)
        for step, positions, _ in self._speakers:
            firsts[step], gaps[step] = _nearest(distances[:, positions], positions)
        rule, gap = self._deciding_rule(firsts, gaps)
        outcome = np.where(rule < 0, UNCLASSIFIED, OUTCOMES_PER_RULE * rule + PARTIAL)
        return self._bounded(outcome, 0, self._class_count - 1), gap

    def _bounded(self, outcome: Array, lower: Array | int, upper: Array | int) -> Array:
        """Return the outcome that has the rule and region of a plain one, and these bounds."""
        return np.asarray((outcome * self._class_count + lower) * self._class_count + upper)

    def _with_every_pair_of_bounds(self, plain: Outcomes) -> Outcomes:
        pair_count = self._class_count**2
        lower, upper = np.divmod(np.arange(pair_count), self._class_count)
        unclassified = plain.classes == NO_CLASS
        classes = np.where(unclassified, NO_CLASS, self._named.repeat(OUTCOMES_PER_RULE))
        return Outcomes(
            classes=classes.repeat(pair_count),
            certainty=plain.certainty.repeat(pair_count),
            rule=plain.rule.repeat(pair_count),
            region=plain.region.repeat(pair_count),
            lower=np.where(unclassified[:, None], NO_CLASS, lower).ravel(),
            upper=np.where(unclassified[:, None], NO_CLASS, upper).ravel(),
        )

    def _deciding_rule(self, firsts: Array, gaps: Array) -> tuple[Array, Array]:
        """Return each row's deciding rule or -1, and its gap, from each step's first rule.

        The class is the number of steps that the row lies above. Of the two rules that may name
        that class, the later one decides.
        """
        # A step with no rule has -1, which takes the entry that is appended.
        code = np.append(self._upward, False).take(firsts).sum(axis=0, dtype=np.int8)
        naming = np.append(self._named, NO_CLASS).astype(np.int8).take(firsts) == code
        # To multiply by flags avoids the branches of `np.where`, as this runs on every cell.
        rule = ((firsts + 1) * naming).max(axis=0) - 1
        gap = (gaps * (firsts == rule)).max(axis=0)
        return rule, gap


def _steps_with_any(by_word: Array, masks: Array) -> Array:
    """Return for each row the number of steps at which some rule of the step's mask holds."""
    held = [np.bitwise_or.reduce(by_word & mask[:, None]) != 0 for mask in masks]
    return np.asarray(np.sum(held, axis=0, dtype=np.int8))


def _nearest(distances: Array, positions: Array) -> tuple[Array, Array]:
    """Return the position of each row's nearest rule, and its distance."""
    place = distances.argmin(axis=1)
    return positions.take(place), distances[np.arange(len(place)), place]
