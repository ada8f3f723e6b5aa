"""Inference from incomplete facts."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ...errors import InputError, warn
from ...names import find_name, listing, normalize_name
from ..arrays import Array
from ..cells import MISSING_WORDS
from ..column import Category, Column, number_in, spell
from ..rules.rule import CategoryScale, Condition, Rule, RuleSet, Scale
from .classifier import decider_of
from .first_match import BOUNDARY, FARTHEST, PARTIAL, REGIONS, UNCLASSIFIED
from .match import Matcher, gaps_of
from .rule_tree import RuleTree

Search = Literal["exact", "ahc", "mahc"]
Facts = Mapping[str, Category | None]

_NO_VALUE = (*MISSING_WORDS, "unknown")


@dataclass(frozen=True)
class Answer:
    decision: Category | None
    rule: Rule | None
    cf: float | None
    """The rule's, where it matches in full."""
    region: str
    met: tuple[Condition, ...] = ()
    failed: tuple[Condition, ...] = ()
    unknown: tuple[Condition, ...] = ()
    measure_next: tuple[str, ...] = ()
    """The unknown attributes that could confirm or change the decision, the most useful first."""

    @property
    def uncertain(self) -> bool:
        """Whether no rule matches in full."""
        return self.region in REGIONS[PARTIAL:]


def _bin_of(name: str, value: Category | None, scale: Scale) -> int:
    word = "" if value is None else spell(value).strip()
    try:
        if isinstance(scale, CategoryScale):
            return scale.categories.index(scale.category(word, repr(name)))
        return scale.labels.index(find_name(word, scale.labels, "bin", repr(name)))
    except InputError:
        if word.casefold() in _NO_VALUE:
            return scale.size - 1
    if isinstance(scale, CategoryScale):
        return int(scale.bins(Column.of([word]))[0])
    if (number := number_in(word.removesuffix(scale.unit))) is None:
        raise InputError(f"{name!r} needs a number such as 2.5, not {word!r}")
    return int(scale.bins(Column(np.array([number])))[0])


class Reasoner:
    """Build it once, and ask it many times."""

    def __init__(
        self,
        rules: RuleSet,
        search: str = "exact",
        linkage: str = "complete",
        *,
        mended: bool = True,
        others: Iterable[str] = (),
    ) -> None:
        """`others` are attributes that a fact may name although no rule tests them."""
        self._others = set(map(normalize_name, others))
        self.rules = rules
        self._matcher, self._names = (
            Matcher(rules),
            {normalize_name(name): name for name in rules.scales},
        )
        self._decider = decider_of(rules.renumbered(), self._matcher, partial=False)
        self._outcomes = self._decider.outcomes
        self._classes = np.array([rule.named for rule in rules])
        self._support = np.array([rule.support + 1 for rule in rules])
        self.tree = None
        if (search := find_name(search, get_args(Search), "search", "inference")) != "exact":
            premises = [rule.conditions for rule in rules]
            self.tree = RuleTree(premises, linkage, forest=search == "mahc", mended=mended)

    def bins(self, facts: Facts) -> dict[str, int]:
        """The bin of each attribute that the rules test. The last one is for unknown."""
        scales = self.rules.scales
        found = {name: scale.size - 1 for name, scale in scales.items()}
        for given, value in facts.items():
            if name := given if given in scales else self._names.get(normalize_name(given)):
                found[name] = _bin_of(name, value, scales[name])
            elif normalize_name(given) not in self._others:
                warn(f"no rule tests {given!r}, so it is not used; they test {listing(scales)}")
        return found

    @functools.cached_property
    def _tested(self) -> Array:
        """For each attribute, the rules that test it."""
        return self._matcher.gaps([scale.size - 1 for scale in self.rules.scales.values()]) > 0

    @functools.cached_property
    def _tree_table(self) -> tuple[Array, Array, Array]:
        """The attribute of each of the tree's conditions, and its gaps from some place on."""
        conditions, scales = self.tree.conditions if self.tree else [], self.rules.scales
        gaps = [gaps_of(each, scales[each.attribute]) for each in conditions]
        owners = np.array([list(scales).index(each.attribute) for each in conditions])
        return owners, np.cumsum([0, *map(len, gaps)])[:-1], np.concatenate(gaps)

    def nearest(self, bins: Mapping[str, int], coverage: str | float = "hybrid") -> int:
        """The position of the rule that the search finds, with no vote."""
        if self.tree is None:
            return int(self._matcher.gaps(list(bins.values())).sum(axis=0).argmin())
        (owners, starts, gaps), places = self._tree_table, np.array(list(bins.values()))
        return self.tree.search(
            gaps[starts + places[owners]] == 0, self._known(bins)[owners], coverage
        )

    def _known(self, bins: Mapping[str, int]) -> Array:
        return np.array([bins[name] < scale.size - 1 for name, scale in self.rules.scales.items()])

    def __call__(self, facts: Facts, coverage: str | float = "hybrid") -> Answer:
        bins = self.bins(facts)
        gaps, known = self._matcher.gaps(list(bins.values())), self._known(bins)
        distances, against = gaps.sum(axis=0), gaps[known].sum(axis=0)
        # A rule that tests none of the facts has nothing to say.
        relevant = self._tested[known].any(axis=0) & (against <= FARTHEST)
        if not relevant.any():
            return self._answer(-1, UNCLASSIFIED, gaps, known, against == 0)
        if self.tree is not None:
            position = self.nearest(bins, coverage)
            region = (
                PARTIAL if distances[position] else BOUNDARY - self.rules.certain_flags[position]
            )
            return self._answer(position, region, gaps, known, against == 0)
        outcome = self._decider([np.array([place]) for place in bins.values()])[0]
        if self._outcomes.region[outcome] >= PARTIAL:
            voters = np.where(self._tested[known].any(axis=0), distances, np.float32(1e6))
            outcome = self._decider.closest(voters[None])[0][0]
        position, region = self._outcomes.rule[outcome] - 1, self._outcomes.region[outcome]
        return self._answer(position, region, gaps, known, against == 0)

    def _answer(
        self, position: int, region: int, gaps: Array, known: Array, possible: Array
    ) -> Answer:
        names = list(self.rules.scales)
        if region < PARTIAL:
            # Only a rule of another class can still take over, and in a list only an earlier one.
            possible[position:] &= not self.rules.deciding.first_match
            possible &= self._classes != self._classes[position]
        worth = self._tested @ (possible * self._support).astype(np.float32) * ~known
        if region == PARTIAL and possible[position]:
            worth += (worth.max() + 1) * (self._tested[:, position] & ~known)
        wanted = tuple(names[n] for n in np.argsort(-worth, kind="stable") if worth[n] > 0)
        if region == UNCLASSIFIED:
            return Answer(None, None, None, REGIONS[region], measure_next=wanted)
        rule = self.rules[position]
        states: dict[str, list[Condition]] = {"met": [], "failed": [], "unknown": []}
        for condition in rule.conditions:
            place = names.index(condition.attribute)
            state = "met" if not gaps[place, position] else "failed" if known[place] else "unknown"
            states[state].append(condition)
        return Answer(
            self.rules.classes[rule.named],
            rule,
            None if region == PARTIAL or np.isnan(rule.cf) else rule.cf,
            REGIONS[region],
            measure_next=wanted,
            **{state: tuple(conditions) for state, conditions in states.items()},
        )
