"""Rules as sentences."""

import json
import math
import re
from collections.abc import Callable

from ...names import counted
from ..binning.cuts import strict_bound
from ..column import Category, spell
from ..values import typed
from .rule import Condition, Interval, NumericScale, Rule, RuleSet, Scale

_SIGNS = {">": ">", "<": "<", ">=": "≥", "<=": "≤"}
_GRAMMAR = re.compile(
    r"""[,{}"<>=≤≥≠!]|^['“ ]| $|  | \[|\(\s*(?i:CF)|\b(AND|THEN|OR)\b|(?i:\bin\s*\(|\bnot$)"""
)
_PLAIN_UNIT = re.compile(r"[^\W\d][\w/²³]*|[°%]\w*")


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return spell(float(value))


def _quoted(text: str) -> str:
    """JSON leaves some characters as they are at which a line would end."""
    written = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", written)


def _word(value: Category) -> str:
    """Quoted only where it could be misread."""
    text = spell(value)
    awkward = not text or not text.isprintable() or _GRAMMAR.search(text)
    return _quoted(text) if awkward else text


def _value(value: Category) -> str:
    """Text is also quoted where it would read back as a number or a boolean."""
    looks_typed = isinstance(value, str) and value and not isinstance(typed(value), str)
    return _quoted(str(value)) if looks_typed else _word(value)


def bounds_of(interval: Interval) -> list[tuple[str, float]]:
    """Each end as a comparison of the attribute with a number."""
    bounds = []
    for cut, usual, strict in ((interval.above, ">", ">="), (interval.at_most, "<=", "<")):
        if cut is not None:
            number = strict_bound(cut)
            bounds.append((usual, cut) if number is None else (strict, number))
    return bounds


def _interval_text(name: str, interval: Interval, unit: str) -> str:
    written = unit if _PLAIN_UNIT.fullmatch(unit) and unit == _word(unit) else _quoted(unit)
    suffix = unit if unit in ("", "°", "%") else f" {written}"
    ends = [(_SIGNS[sign], number_text(number) + suffix) for sign, number in bounds_of(interval)]
    last = f"{name} {ends[-1][0]} {ends[-1][1]}"
    return last if len(ends) == 1 else f"{ends[0][1]} {'<' if ends[0][0] == '>' else '≤'} {last}"


def _one_of_text(name: str, values: tuple[Category, ...]) -> str:
    words = ", ".join(map(_value, values))
    return f"{name} = {words}" if len(values) == 1 else f"{name} in {{{words}}}"


def condition_text(condition: Condition, scale: Scale) -> str:
    name = _word(condition.attribute)
    if not isinstance(condition, Interval):
        named = zip(getattr(scale, "categories", ()), scale.labels, strict=False)
        names = {value: label for value, label in named if label != spell(value)}
        return _one_of_text(name, tuple(names.get(value, value) for value in condition.values))
    if isinstance(scale, NumericScale) and scale.labels:
        first, last = scale.span(condition)
        numbers = _interval_text(name, condition, scale.unit)
        return f"{_one_of_text(name, scale.labels[first : last + 1])} [{numbers}]"
    return _interval_text(name, condition, scale.unit if isinstance(scale, NumericScale) else "")


def premise_text(rule: Rule, rules: RuleSet) -> str:
    return " AND ".join(condition_text(c, rules.scales[c.attribute]) for c in rule.conditions)


def decision_text(rule: Rule, rules: RuleSet) -> str:
    label = rules.classes[rule.named]
    title = rules.legend.titles[rule.named]
    name = _value(label if title == spell(label) else title)
    return f"{side_of(rule)} {name}" if rules.deciding.ordered else name


def side_of(rule: Rule) -> str:
    return "at least" if rule.concludes[0] else "at most"


def cf_text(certainty: float) -> str:
    """1.00 is kept for rules that are certain."""
    if math.isnan(certainty):
        return "n/a"
    return f"{certainty if certainty == 1 else min(certainty, 0.99):.2f}"


def _measures(certainty: float, rule: Rule, rules: RuleSet) -> str:
    rows = f", {counted(rule.support, rules.row_name)}" if rule.stated is None else ""
    votes = f", {rule.votes} votes" if rule.votes > 1 else ""
    return f"(CF {cf_text(certainty)}{rows}{votes})"


def rule_text(rule: Rule, rules: RuleSet) -> str:
    premise, decision = premise_text(rule, rules), decision_text(rule, rules)
    return f"IF {premise} THEN {decision} {_measures(rule.cf, rule, rules)}"


def inverse_text(rule: Rule, rules: RuleSet) -> str:
    premise, decision = premise_text(rule, rules), decision_text(rule, rules)
    return f"IF {decision} THEN {premise} {_measures(rule.inverse.certainty, rule, rules)}"


def rules_text(rules: RuleSet, sentence: Callable[[Rule, RuleSet], str] = rule_text) -> str:
    width = len(str(len(rules)))
    return "\n".join(f"{rule.id:>{width}}. {sentence(rule, rules)}" for rule in rules)
