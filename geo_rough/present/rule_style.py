"""The rules as a QGIS style, whose legend is the rules."""

import math
from collections.abc import Iterable

from ..core.rules.format import numbered_text
from ..core.rules.rule import Condition, Interval, OneOf, Rule, RuleSet
from ..errors import InputError
from . import qml
from .expressions import deciding_rule_expression, premise_expression
from .legends import Entry, rule_colours

GEOMETRIES = ("point", "line", "polygon")
MAX_STYLED_RULES = 2_000
_NO_MATCH = "no rule matches"
_NO_MATCH_COLOUR = (200, 200, 200)


def rule_style(rules: RuleSet, geometry: str) -> str:
    """Return the QML of a style for a layer that has the attributes as fields."""
    if rules.deciding.ordered:
        raise InputError("no single rule decides among ordered classes; style gr_rule")
    if len(rules) > MAX_STYLED_RULES:
        raise InputError(f"a style holds at most {MAX_STYLED_RULES:,} rules; learn fewer")
    dimension = GEOMETRIES.index(geometry)
    if rules.deciding.votes:
        # A filter for each rule would repeat the whole vote.
        pairs = zip(rules, rule_colours(rules), strict=True)
        legend = {rule.id: Entry(numbered_text(rule, rules), colour) for rule, colour in pairs}
        legend[0] = Entry(_NO_MATCH, _NO_MATCH_COLOUR)
        deciding = f"coalesce({deciding_rule_expression(rules)}, 0)"
        return qml.document(qml.categorized(deciding, legend, dimension))
    branches = []
    for place, (rule, colour) in enumerate(zip(rules, rule_colours(rules), strict=True)):
        expression = _filter(rule, rules, earlier_rules=rules.rules[:place])
        branches.append(qml.Branch(numbered_text(rule, rules), expression, colour))
    branches.append(qml.Branch(_NO_MATCH, "ELSE", _NO_MATCH_COLOUR))
    return qml.document(qml.rule_based(branches, dimension))


def _filter(rule: Rule, rules: RuleSet, earlier_rules: Iterable[Rule]) -> str:
    """Return an expression that is true where this rule is the first to match.

    QGIS draws every rule that matches, so each must step back for the earlier ones.
    """
    own = {condition.attribute: condition for condition in rule.conditions}
    cases = []
    for earlier in earlier_rules:
        pairs = [(own.get(other.attribute), other) for other in earlier.conditions]
        if any(_excludes(mine, other) for mine, other in pairs):
            continue
        undecided = [other for mine, other in pairs if not _implies(mine, other)]
        cases.append(f"WHEN {premise_expression(undecided, rules, 'qgis') or 'TRUE'} THEN FALSE")
    premise = premise_expression(rule.conditions, rules, "qgis")
    if not cases:
        return premise
    return f"{premise} AND CASE {' '.join(cases)} ELSE TRUE END"


def _excludes(own: Condition | None, other: Condition) -> bool:
    """Return whether `other` cannot hold where `own` does."""
    if isinstance(own, OneOf) and isinstance(other, OneOf):
        return set(own.values).isdisjoint(other.values)
    if isinstance(own, Interval) and isinstance(other, Interval):
        return max(_low(own), _low(other)) >= min(_high(own), _high(other))
    return False


def _implies(own: Condition | None, other: Condition) -> bool:
    """Return whether `other` must hold where `own` does."""
    if isinstance(own, OneOf) and isinstance(other, OneOf):
        return set(own.values) <= set(other.values)
    if isinstance(own, Interval) and isinstance(other, Interval):
        return _low(other) <= _low(own) and _high(own) <= _high(other)
    return False


def _low(interval: Interval) -> float:
    return -math.inf if interval.above is None else interval.above


def _high(interval: Interval) -> float:
    return math.inf if interval.at_most is None else interval.at_most
