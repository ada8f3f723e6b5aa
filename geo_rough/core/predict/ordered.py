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
from .first_match import BOUNDARY, FARTHEST, PARTIAL, UNCLASSIFIED, BestRule, Outcomes
from .match import Matcher


def bounds_of_rules(rules: RuleSet) -> tuple[Array, Array]:
    """Whether each rule is an "at least", and the class that it names."""
    upward = np.array([rule.concludes[0] > 0 for rule in rules])
    return upward, np.array([rule.named for rule in rules])


def speaking_of(step: int, upward: Array, named: Array) -> Array:
    """The rules that put a row at or above a class, or below it."""
    return np.asarray(np.where(upward, named >= step, named < step))


class DominanceDecider(BestRule):
    """An outcome is `(4 * rule + region) * K² + K * lower bound + upper bound`, for K classes."""

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        super().__init__(rules, matcher, partial=partial)
        size = self._size = len(rules.classes)
        self._upward, self._named = bounds_of_rules(rules)
        flags = np.array([speaking_of(step, self._upward, self._named) for step in range(1, size)])
        self._speaking, speakers = pack_bits(flags), enumerate(map(np.flatnonzero, flags))
        self._speakers = [(step, at, matcher.among(at)) for step, at in speakers if len(at)]
        self._sure_above = pack_bits(flags & self._certain & self._upward)
        self._sure_below = pack_bits(flags & self._certain & ~self._upward)
        plain, bounds = Outcomes.of(rules), np.divmod(np.arange(size * size), size)
        classes = np.where(plain.classes < 0, -1, self._named.repeat(4))
        self.outcomes = Outcomes(
            *(
                each.repeat(size * size)
                for each in (classes, plain.certainty, plain.rule, plain.region)
            ),
            *(np.where(classes[:, None] < 0, -1, bound).ravel() for bound in bounds),
        )
        self.nothing = UNCLASSIFIED * size * size

    def _deciding(self, firsts: Array, gaps: Array) -> tuple[Array, Array]:
        """From each step's first rule: the later of the two that name the class, and its gap."""
        code = np.append(self._upward, False).take(firsts).sum(axis=0, dtype=np.int8)
        naming = np.append(self._named, -1).astype(np.int8).take(firsts) == code
        rule = ((firsts + 1) * naming).max(axis=0) - 1
        return rule, (gaps * (firsts == rule)).max(axis=0)

    def __call__(self, bins: Sequence[Array]) -> Array:
        words = self._matcher.holding(bins)
        firsts = np.array([first_bits(words & speaking) for speaking in self._speaking])
        by_word = np.ascontiguousarray(words.T)
        low = _steps_with_any(by_word, self._sure_above)
        high = self._size - 1 - _steps_with_any(by_word, self._sure_below)
        unspoken, gaps = firsts < 0, np.zeros(firsts.shape, np.float32)
        for step, positions, matcher in self._speakers:
            for rows, distances in self._distances(matcher, bins, unspoken[step]):
                firsts[step, rows], gaps[step, rows] = _nearest(distances, positions)
        region = np.where(unspoken.any(axis=0), PARTIAL, BOUNDARY * (low != high))
        rule, gap = self._deciding(firsts, gaps)
        lost = (rule < 0) | (gap > FARTHEST)
        if not self._partial:
            lost |= region == PARTIAL
        outcome = np.where(lost, UNCLASSIFIED, 4 * rule + region)
        return np.asarray((outcome * self._size + low) * self._size + high)

    def closest(self, distances: Array) -> tuple[Array, Array]:
        """At each step the nearest rule stands for the first."""
        firsts = np.full((self._size - 1, len(distances)), -1)
        gaps = np.zeros(firsts.shape, np.float32)
        for step, positions, _ in self._speakers:
            firsts[step], gaps[step] = _nearest(distances[:, positions], positions)
        rule, gap = self._deciding(firsts, gaps)
        outcome = np.where(rule < 0, UNCLASSIFIED, 4 * rule + PARTIAL) * self._size**2
        return outcome + self._size - 1, gap


def _steps_with_any(by_word: Array, masks: Array) -> Array:
    held = [np.bitwise_or.reduce(by_word & mask[:, None]) != 0 for mask in masks]
    return np.asarray(np.sum(held, axis=0, dtype=np.int8))


def _nearest(distances: Array, positions: Array) -> tuple[Array, Array]:
    place = distances.argmin(axis=1)
    return positions.take(place), distances[np.arange(len(place)), place]
