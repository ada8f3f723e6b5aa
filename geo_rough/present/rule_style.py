"""The rules as a QGIS style, whose legend is the rules."""

from ..core.rules.format import rule_text
from ..core.rules.rule import Condition, Interval, OneOf, Rule, RuleSet
from ..errors import InputError
from . import qml
from .expressions import premise_expression
from .legends import rule_colours

GEOMETRIES = ("point", "line", "polygon")
MAX_STYLED_RULES = 2_000
_NO_MATCH = (200, 200, 200)


def _span(interval: Interval) -> tuple[float, float]:
    low, high = interval.above, interval.at_most
    return float("-inf") if low is None else low, float("inf") if high is None else high


def _relation(own: Condition | None, other: Condition) -> tuple[bool, bool]:
    """Whether `other` can hold where `own` does, and whether it must."""
    if isinstance(own, OneOf) and isinstance(other, OneOf):
        return not set(own.values).isdisjoint(other.values), set(own.values) <= set(other.values)
    if isinstance(own, Interval) and isinstance(other, Interval):
        (low, high), (start, end) = _span(own), _span(other)
        return max(low, start) < min(high, end), start <= low and high <= end
    return True, False


def _filter(rule: Rule, earlier: tuple[Rule, ...]) -> str:
    """QGIS draws every rule that matches, so each must step back for the earlier ones."""
    own, cases = {each.attribute: each for each in rule.conditions}, []
    for other in earlier:
        relations = [_relation(own.get(each.attribute), each) for each in other.conditions]
        if all(can for can, _ in relations):
            rest = [c for c, (_, must) in zip(other.conditions, relations, strict=True) if not must]
            cases.append(f"WHEN {premise_expression(rest, 'qgis') or 'TRUE'} THEN FALSE")
    first = f" AND CASE {' '.join(cases)} ELSE TRUE END" if cases else ""
    return premise_expression(rule.conditions, "qgis") + first


def rule_style(rules: RuleSet, geometry: str) -> str:
    """For a layer that has the attributes as fields."""
    if not rules.deciding.has_style:
        raise InputError(
            "no single rule decides in an ensemble or among ordered classes; style gr_rule"
        )
    if len(rules) > MAX_STYLED_RULES:
        raise InputError(f"a style holds at most {MAX_STYLED_RULES:,} rules; learn fewer")
    branches = [
        qml.Branch(
            f"{rule.id}. {rule_text(rule, rules)}", _filter(rule, rules.rules[:place]), colour
        )
        for place, (rule, colour) in enumerate(zip(rules, rule_colours(rules), strict=True))
    ]
    branches.append(qml.Branch("no rule matches", "ELSE", _NO_MATCH))
    return qml.document(qml.rule_based(branches, GEOMETRIES.index(geometry)))
