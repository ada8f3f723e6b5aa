"""Why one row gets its class."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..column import Column
from ..rules.rule import Condition, Rule, RuleSet
from .classifier import Classifier
from .match import Matcher


@dataclass(frozen=True)
class Explanation:
    """What decided one row.

    Attributes
    ----------
    code : int or None
        The position of its class, unless it is unclassified.
    region : str
        The name of its region.
    cf : float or None
        The CF of the deciding rule, where that matches in full.
    rule : Rule or None
        The deciding rule.
    unmet : tuple of Interval or OneOf
        The conditions of that rule that do not hold, where it is only the closest.
    others : tuple of Rule
        The other rules that match.
    bounds : tuple of int
        The positions of the lowest and the highest class that certain rules allow.
    """

    code: int | None
    region: str
    cf: float | None
    rule: Rule | None
    unmet: tuple[Condition, ...]
    others: tuple[Rule, ...]
    bounds: tuple[int, int]


def explain(rules: RuleSet, columns: Mapping[str, Column]) -> Explanation:
    """Return why a row gets its class. The columns hold that one row."""
    classifier = Classifier(rules)
    outcomes = classifier.outcomes
    bins = classifier.bins(columns)
    outcome = classifier(bins)[0]
    gaps = Matcher(rules).gaps([int(codes[0]) for codes in bins])
    matching = np.flatnonzero(~gaps.any(axis=0)).tolist()

    rule_id = outcomes.rule[outcome]
    position = next((place for place, rule in enumerate(rules) if rule.id == rule_id), None)
    rule = None
    unmet: tuple[Condition, ...] = ()
    if position is not None:
        rule = rules[position]
        gap_of = dict(zip(rules.scales, gaps[:, position], strict=True))
        unmet = tuple(condition for condition in rule.conditions if gap_of[condition.attribute])
    certainty = float(outcomes.certainty[outcome])
    return Explanation(
        code=None if rule is None else int(outcomes.classes[outcome]),
        region=str(outcomes.region_names[outcome]),
        cf=None if np.isnan(certainty) else certainty,
        rule=rule,
        unmet=unmet,
        others=tuple(rules[place] for place in matching if place != position),
        bounds=(int(outcomes.lower[outcome]), int(outcomes.upper[outcome])),
    )
