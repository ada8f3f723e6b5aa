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
    code: int | None
    """The class's position."""
    region: str
    cf: float | None
    rule: Rule | None
    unmet: tuple[Condition, ...]
    """The conditions of a closest rule that do not hold."""
    others: tuple[Rule, ...]
    """The other rules that match."""
    bounds: tuple[int, int]


def explain(rules: RuleSet, columns: Mapping[str, Column]) -> Explanation:
    """For columns of one row."""
    classifier = Classifier(rules)
    bins, outcomes = classifier.bins(columns), classifier.outcomes
    outcome, gaps = classifier(bins)[0], Matcher(rules).gaps([int(each[0]) for each in bins])
    place = next((n for n, rule in enumerate(rules) if rule.id == outcomes.rule[outcome]), None)
    costs = dict(zip(rules.scales, gaps[:, place or 0], strict=True))
    rule, certainty = None if place is None else rules[place], float(outcomes.certainty[outcome])
    return Explanation(
        code=int(outcomes.classes[outcome]) if rule else None,
        region=str(outcomes.region_names[outcome]),
        cf=None if np.isnan(certainty) else certainty,
        rule=rule,
        unmet=tuple(c for c in rule.conditions if costs[c.attribute]) if rule else (),
        others=tuple(rules[n] for n in np.flatnonzero(~gaps.any(axis=0)).tolist() if n != place),
        bounds=(int(outcomes.lower[outcome]), int(outcomes.upper[outcome])),
    )
