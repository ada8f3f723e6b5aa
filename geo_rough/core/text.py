"""Rules as sentences."""

import json

from ..errors import counted
from .columns import Category, spell
from .rules import Condition, Interval, NumericScale, Rule, RuleSet, Scale


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return spell(float(value))


def _word(value: Category) -> str:
    """Quoted only where it could be misread."""
    text = spell(value)
    awkward = not text or not text.isprintable() or any(mark in text for mark in ',{}"')
    return json.dumps(text, ensure_ascii=False) if awkward else text


def _interval_text(name: str, interval: Interval, unit: str) -> str:
    suffix = unit if unit in ("", "°", "%") else f" {unit}"
    above, at_most = (
        None if cut is None else number_text(cut) + suffix
        for cut in (interval.above, interval.at_most)
    )
    if at_most is None:
        return f"{name} > {above}"
    return f"{name} ≤ {at_most}" if above is None else f"{above} < {name} ≤ {at_most}"


def _one_of_text(name: str, values: tuple[Category, ...]) -> str:
    words = ", ".join(map(_word, values))
    return f"{name} = {words}" if len(values) == 1 else f"{name} in {{{words}}}"


def condition_text(condition: Condition, scale: Scale) -> str:
    name = condition.attribute
    if not isinstance(condition, Interval):
        return _one_of_text(name, condition.values)
    if isinstance(scale, NumericScale) and scale.labels:
        first, last = scale.span(condition)
        numbers = _interval_text(name, condition, scale.unit)
        return f"{_one_of_text(name, scale.labels[first : last + 1])} [{numbers}]"
    return _interval_text(name, condition, scale.unit if isinstance(scale, NumericScale) else "")


def premise_text(rule: Rule, rules: RuleSet) -> str:
    return " AND ".join(condition_text(c, rules.scales[c.attribute]) for c in rule.conditions)


def rule_text(rule: Rule, rules: RuleSet) -> str:
    decision = " or ".join(_word(rules.class_names[code]) for code in rule.concludes)
    # 1.00 is kept for rules that are certain.
    certainty = rule.cf if rule.cf == 1 else min(rule.cf, 0.99)
    measures = f"CF {certainty:.2f}, {counted(rule.support, rules.row_name)}"
    return f"IF {premise_text(rule, rules)} THEN {decision} ({measures})"


def rules_text(rules: RuleSet) -> str:
    width = len(str(len(rules)))
    return "\n".join(f"{rule.id:>{width}}. {rule_text(rule, rules)}" for rule in rules)
