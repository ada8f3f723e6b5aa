"""Inference from incomplete facts."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from ...errors import InputError, warn
from ...names import find_name, listing, normalize_name
from ..arrays import Array
from ..cells import MISSING_WORDS
from ..column import Category, Column, number_in, spell
from ..rules.differences import difference
from ..rules.rule import CategoryScale, Condition, NumericScale, Rule, RuleSet, Scale
from ..rules.words import cf_text
from .classifier import decider_of
from .first_match import BOUNDARY, FARTHEST, PARTIAL, POSITIVE, REGIONS, UNCLASSIFIED
from .match import Matcher, gaps_of
from .rule_tree import RuleTree

Search = Literal["exact", "ahc", "mahc"]
Facts = Mapping[str, Category | None]

_NO_VALUE = (*MISSING_WORDS, "unknown")
_TOO_FAR_TO_VOTE = np.float32(1e6)


@dataclass(frozen=True, repr=False)
class Answer:
    """The decision that some facts lead to, and its reasons.

    Attributes
    ----------
    decision : str, int, bool or None
        The label of the class, or None where no rule is close to the facts.
    rule : Rule or None
        The rule that decides.
    cf : float or None
        That rule's certainty factor, where it matches in full.
    region : {"positive", "boundary", "partial", "unclassified"}
        Whether a certain rule decides, a less sure or a disputed one, only the closest, or none.
    met, failed, unknown : tuple of Interval or OneOf
        The rule's conditions that the facts meet, contradict, and say nothing of.
    measure_next : tuple of str
        The unknown attributes that could confirm or change the decision, the most useful first.

    Examples
    --------
    >>> import geo_rough as gr
    >>> rules = gr.Rules.parse("IF soil = peat AND slope < 2 THEN marsh")
    >>> answer = gr.infer(rules, {"soil": "peat"})
    >>> answer.decision, answer.uncertain
    ('marsh', True)
    >>> answer.unknown
    (Interval(slope < 2),)
    >>> answer.measure_next
    ('slope',)
    """

    decision: Category | None
    rule: Rule | None
    cf: float | None
    region: str
    met: tuple[Condition, ...] = ()
    failed: tuple[Condition, ...] = ()
    unknown: tuple[Condition, ...] = ()
    measure_next: tuple[str, ...] = ()

    def __repr__(self) -> str:
        parts = [self.region]
        if self.rule is not None:
            parts = [f"{self.decision!r} by rule {self.rule.id}", self.region]
        if self.cf is not None:
            parts.append(f"CF {cf_text(self.cf)}")
        if self.measure_next:
            parts.append(f"measure {self.measure_next[0]} next")
        return f"Answer({', '.join(parts)})"

    @property
    def uncertain(self) -> bool:
        """Whether no rule matches in full."""
        return self.region in REGIONS[PARTIAL:]


def _bin_of(name: str, value: Category | None, scale: Scale) -> int:
    """Return the bin of one fact: a category, a bin's name, a word for unknown, or a number."""
    word = "" if value is None else spell(value).strip()
    try:
        if isinstance(scale, CategoryScale):
            return scale.categories.index(scale.category(word, repr(name)))
        return scale.labels.index(find_name(word, scale.labels, "bin", repr(name)))
    except InputError:
        if word.casefold() in _NO_VALUE:
            return scale.missing_bin
    if isinstance(scale, CategoryScale):
        return int(scale.bins(Column.of([word]))[0])
    return int(scale.bins(_quantity(name, value, scale))[0])


def _quantity(name: str, value: Category | None, scale: Scale | None) -> Column:
    """Return a fact as a column of one number, which is missing for a word for unknown."""
    word = "" if value is None else spell(value).strip()
    if word.casefold() in _NO_VALUE:
        return Column(np.array([np.nan]))
    number = number_in(word.removesuffix(scale.unit if isinstance(scale, NumericScale) else ""))
    if number is None:
        raise InputError(f"{name!r} needs a number such as 2.5, not {word!r}")
    return Column(np.array([number]))


class Reasoner:
    """Answers many sets of facts from one set-up.

    Parameters
    ----------
    rules : RuleSet
        The rule base.
    search : {"exact", "ahc", "mahc"}
        Whether to compare the facts with every rule, or to follow a tree or a forest of rules.
    linkage, mended
        How the tree is made. See `RuleTree`.
    others : iterable of str
        Attributes that a fact may name without a warning, although no rule tests them.
    """

    def __init__(
        self,
        rules: RuleSet,
        search: str = "exact",
        linkage: str = "complete",
        *,
        mended: bool = True,
        others: Iterable[str] = (),
    ) -> None:
        self.rules = rules
        self._others = set(map(normalize_name, others))
        self._names = {normalize_name(name): name for name in [*rules.scales, *rules.inputs]}
        self._matcher = Matcher(rules)
        # Once they are renumbered, a rule's number gives its position.
        self._decider = decider_of(rules.renumbered(), self._matcher, partial=False)
        self._classes = np.array([rule.named for rule in rules])
        self._rule_weights = np.array([rule.support + 1 for rule in rules])
        self.tree = None
        search = find_name(search, get_args(Search), "search", "inference")
        if search != "exact":
            premises = [rule.conditions for rule in rules]
            self.tree = RuleTree(premises, linkage, forest=search == "mahc", mended=mended)

    def __call__(self, facts: Facts, coverage: str | float = "hybrid") -> Answer:
        """Return the answer to some facts. `coverage` guides a search of the tree."""
        answer = self._answer_to(self.bins(facts), coverage)
        # What is measured is a difference's two bands, unless the facts have one of them.
        scales = self.rules.scales
        given = {normalize_name(word) for word, value in facts.items() if value is not None}
        names = []
        for name in answer.measure_next:
            bands = [band for band in scales[name].pair if normalize_name(band) not in given]
            names += bands or [name]
        return replace(answer, measure_next=tuple(dict.fromkeys(names)))

    def _answer_to(self, bins: Mapping[str, int], coverage: str | float) -> Answer:
        known = self._known(bins)
        gaps = self._matcher.gaps(list(bins.values()))
        distances = gaps.sum(axis=0)
        contradiction = gaps[known].sum(axis=0)
        possible = contradiction == 0
        # A rule that tests none of the facts has nothing to say.
        informed = np.asarray(self._tested[known].any(axis=0))
        if not (informed & (contradiction <= FARTHEST)).any():
            return self._no_answer(known, possible)
        if self.tree is None:
            position, region = self._decide_exactly(bins, distances, informed)
        else:
            position = self.nearest(bins, coverage)
            region = self._region_of(position, distances[position])
        if region == UNCLASSIFIED:
            return self._no_answer(known, possible)
        return self._answer(position, region, gaps, known, possible)

    def bins(self, facts: Facts) -> dict[str, int]:
        """Return the bin of each attribute that the rules test. With no fact, it is missing."""
        scales = self.rules.scales
        bins = {name: scale.missing_bin for name, scale in scales.items()}
        given = {}
        for word, value in facts.items():
            name = word if word in scales else self._names.get(normalize_name(word))
            if name:
                given[name] = value
            elif normalize_name(word) not in self._others:
                tested = listing(self.rules.inputs)
                warn(f"no rule tests {word!r}, so it is not used; they test {tested}")
        for name, scale in scales.items():
            if name in given:
                bins[name] = _bin_of(name, given[name], scale)
            elif scale.pair:
                bands = [_quantity(band, given.get(band), scales.get(band)) for band in scale.pair]
                bins[name] = int(scale.bins(difference(*bands))[0])
        return bins

    def nearest(self, bins: Mapping[str, int], coverage: str | float = "hybrid") -> int:
        """Return the position of the rule that the search finds, with no vote."""
        if self.tree is None:
            return int(self._matcher.gaps(list(bins.values())).sum(axis=0).argmin())
        attributes, starts, gaps = self._tree_gaps
        places = np.array(list(bins.values()))
        met = gaps[starts + places[attributes]] == 0
        return self.tree.search(met, self._known(bins)[attributes], coverage)

    @functools.cached_property
    def _tested(self) -> Array:
        """For each attribute (down), whether each rule (across) tests it."""
        return self._matcher.gaps([scale.missing_bin for scale in self.rules.scales.values()]) > 0

    @functools.cached_property
    def _tree_gaps(self) -> tuple[Array, Array, Array]:
        """Each tree condition's attribute and the start of its gaps, and all gaps end to end."""
        conditions = self.tree.conditions if self.tree else []
        scales = self.rules.scales
        names = list(scales)
        attributes = np.array([names.index(condition.attribute) for condition in conditions])
        gaps = [gaps_of(condition, scales[condition.attribute]) for condition in conditions]
        starts = np.cumsum([0, *map(len, gaps)])[:-1]
        return attributes, starts, np.concatenate(gaps)

    def _known(self, bins: Mapping[str, int]) -> Array:
        scales = self.rules.scales
        return np.array([bins[name] != scale.missing_bin for name, scale in scales.items()])

    def _decide_exactly(
        self, bins: Mapping[str, int], distances: Array, informed: Array
    ) -> tuple[int, int]:
        """Return the deciding rule's position and the region. Only `informed` rules may vote."""
        outcomes = self._decider.outcomes
        outcome = self._decider([np.array([place]) for place in bins.values()])[0]
        if outcomes.region[outcome] >= PARTIAL:
            voters = np.where(informed, distances, _TOO_FAR_TO_VOTE)
            closest, _ = self._decider.closest(voters[None])
            outcome = closest[0]
        return outcomes.rule[outcome] - 1, outcomes.region[outcome]

    def _region_of(self, position: int, distance: float) -> int:
        if distance:
            return PARTIAL
        return POSITIVE if self.rules.certain_flags[position] else BOUNDARY

    def _no_answer(self, known: Array, possible: Array) -> Answer:
        measure_next = self._ranked(self._worth(known, possible))
        return Answer(None, None, None, REGIONS[UNCLASSIFIED], measure_next=measure_next)

    def _answer(
        self, position: int, region: int, gaps: Array, known: Array, possible: Array
    ) -> Answer:
        """Return the answer that one rule gives. No fact contradicts the `possible` rules."""
        rule = self.rules[position]
        names = list(self.rules.scales)
        met = []
        failed = []
        unknown = []
        for condition in rule.conditions:
            attribute = names.index(condition.attribute)
            if not gaps[attribute, position]:
                met.append(condition)
            elif known[attribute]:
                failed.append(condition)
            else:
                unknown.append(condition)
        return Answer(
            decision=self.rules.classes[rule.named],
            rule=rule,
            cf=None if region == PARTIAL or np.isnan(rule.cf) else rule.cf,
            region=REGIONS[region],
            met=tuple(met),
            failed=tuple(failed),
            unknown=tuple(unknown),
            measure_next=self._measure_next(position, region, known, possible),
        )

    def _measure_next(
        self, position: int, region: int, known: Array, possible: Array
    ) -> tuple[str, ...]:
        if region == PARTIAL:
            worth = self._worth(known, possible)
            if possible[position]:
                # What could confirm the closest rule comes before all else.
                worth[self._tested[:, position] & ~known] += worth.max() + 1
            return self._ranked(worth)
        # Only a rule of another class can still take over, and in a list only an earlier one.
        rivals = possible & (self._classes != self._classes[position])
        if self.rules.deciding.first_match:
            rivals[position:] = False
        return self._ranked(self._worth(known, rivals))

    def _worth(self, known: Array, candidates: Array) -> Array:
        """Return for each unknown attribute the weight of the candidate rules that test it."""
        weights = np.where(candidates, self._rule_weights, 0).astype(np.float32)
        worth: Array = self._tested @ weights
        worth[known] = 0
        return worth

    def _ranked(self, worth: Array) -> tuple[str, ...]:
        names = list(self.rules.scales)
        order = np.argsort(-worth, kind="stable")
        return tuple(names[attribute] for attribute in order if worth[attribute] > 0)
