"""Rules of the form "at least" and "at most", and the class that they give together.

At each step between two classes, the first rule that speaks of it says which side a row is on.
Improving a criterion can only add "at least" rules and take "at most" rules away, so the class
never falls.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..progress import Progress
from .approximations import lower
from .columns import Array
from .deciding import BOUNDARY, FARTHEST, PARTIAL, UNCLASSIFIED, BestRule, Outcomes
from .matching import Matcher, any_bit, first_bits, pack_bits
from .ordering import most_useful, rank
from .rules import MOST_ORDERED_CLASSES, Rule, RuleSet
from .sampling import Binned
from .search import Found, Search, as_rule, least_support
from .settings import Settings


def union_rules(
    binned: Binned,
    weights: Array,
    names: Sequence[str],
    sides: Mapping[str, int],
    settings: Settings,
    progress: Progress,
) -> list[Rule]:
    """The certain ones first."""
    size, total, found = len(binned.totals), int(binned.totals.sum()), list[Found]()
    if size > MOST_ORDERED_CLASSES:
        raise InputError(f"ordered classes are limited to {MOST_ORDERED_CLASSES}; merge some")
    if not settings.admissible_error:
        settings = replace(settings, smoothing=0.0, parsimony=0.0)
    sample = binned.studied(weights)
    for sign in (1, -1):
        search = Search(binned, sample, names, settings, {n: sign * s for n, s in sides.items()})
        for step in progress.track("Learning rules", range(1, size), size - 1):
            union = tuple(range(step, size) if sign > 0 else range(step))
            support = least_support(settings, int(binned.totals[list(union)].sum()), total)
            terms = search.cover(union, support, progress)
            found += [f for f in terms if f.support >= support and rank(f, weights) > 0.5]
    counts = np.array([(each.support, each.counts.sum()) for each in found]).reshape(-1, 2)
    certain = lower(counts[:, 0], counts[:, 1], settings.admissible_error)
    order = sorted(range(len(found)), key=lambda n: (not certain[n], -rank(found[n], weights)))
    # A rule is kept for the rows that it is the first to place at its own step.
    placed, worth = np.zeros((size, len(binned.table)), bool), np.zeros(len(found))
    steps = np.array([each.concludes[0] or -len(each.concludes) for each in found], int)
    for index in order:
        each, step = found[index], steps[index]
        right = np.isin(binned.table.outcomes()[each.rows], each.concludes)
        worth[index] = binned.table.counts[each.rows[right & ~placed[abs(step), each.rows]]].sum()
        placed[slice(1, step + 1) if step > 0 else slice(-step, None), each.rows] = True
    kept = most_useful(worth, steps, settings.most_rules)
    return [as_rule(found[index], binned) for index in order if index in kept]


def bounds_of_rules(rules: RuleSet) -> tuple[Array, Array]:
    """Whether each rule is an "at least", and the class that it names."""
    upward = np.array([rule.concludes[0] > 0 for rule in rules])
    return upward, np.array([rule.named for rule in rules])


def speaking_of(step: int, upward: Array, named: Array) -> Array:
    """The rules that put a row at or above a class, or below it."""
    return np.asarray(np.where(upward, named >= step, named < step))


class Narrowing(BestRule):
    """An outcome is `(4 * rule + region) * K² + K * lower bound + upper bound`, for K classes."""

    def __init__(self, rules: RuleSet, matcher: Matcher, *, partial: bool = True) -> None:
        super().__init__(rules, matcher, partial=partial)
        size = self._size = len(rules.classes)
        self._upward, self._named = bounds_of_rules(rules)
        flags = np.array([speaking_of(step, self._upward, self._named) for step in range(1, size)])
        self._speaking, self._silent = pack_bits(flags), np.where(flags, 0, np.inf).astype("f4")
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

    def _deciding(self, firsts: Array) -> Array:
        """From each step's first rule: the later of the two that name the class, or -1."""
        upward, named = np.append(self._upward, False), np.append(self._named, -1)
        code = upward.take(firsts).sum(axis=0, dtype=np.int8)
        rule = np.full(firsts.shape[1], -1)
        for first in firsts:
            np.maximum(rule, np.where(named.take(first) == code, first, -1), out=rule)
        return rule

    def __call__(self, bins: Sequence[Array]) -> Array:
        words = self._matcher.holding(bins)
        firsts = np.array([first_bits(words & speaking) for speaking in self._speaking])
        low = sum(any_bit(words & sure).view(np.int8) for sure in self._sure_above)
        high = sum((~any_bit(words & sure)).view(np.int8) for sure in self._sure_below)
        outcome: Array = 4 * self._deciding(firsts) + BOUNDARY * (low != high)
        outcome[unmatched := firsts.min(axis=0) < 0] = UNCLASSIFIED
        for rows, distances in self._distances(bins, unmatched):
            found, farthest = self.closest(distances)
            outcome[rows] = np.where(farthest <= FARTHEST, found // self._size**2, UNCLASSIFIED)
        return np.asarray((outcome * self._size + low) * self._size + high)

    def closest(self, distances: Array) -> tuple[Array, Array]:
        """At each step the nearest rule stands for the first."""
        firsts = np.array([(distances + silent).argmin(axis=1) for silent in self._silent])
        rule = self._deciding(np.where(self._silent.min(axis=1, keepdims=True) == 0, firsts, -1))
        outcome = np.where(rule < 0, UNCLASSIFIED, 4 * rule + PARTIAL) * self._size**2
        return outcome + self._size - 1, np.take_along_axis(distances, rule[:, None], axis=1)[:, 0]
