"""Rules as sentences."""

from collections.abc import Callable

from ...names import counted
from ..column import Category, spell
from .rule import CategoryScale, Condition, Interval, NumericScale, OneOf, Rule, RuleSet, Scale
from .words import cf_text, interval_text, one_of_text, value_text


def condition_text(condition: Condition, scale: Scale) -> str:
    """Return a condition with its unit, and with the names of its bins or categories."""
    if isinstance(condition, OneOf):
        return one_of_text(condition.attribute, _named_values(condition, scale))
    if isinstance(scale, NumericScale):
        return _quantity_text(condition, scale)
    return interval_text(condition.attribute, condition.comparisons)


def _named_values(condition: OneOf, scale: Scale) -> list[Category]:
    names: dict[Category, Category] = {}
    if isinstance(scale, CategoryScale):
        for value, label in zip(scale.categories, scale.labels, strict=False):
            if label != spell(value):
                names[value] = label
    return [names.get(value, value) for value in condition.values]


def _quantity_text(interval: Interval, scale: NumericScale) -> str:
    numbers = interval_text(interval.attribute, interval.comparisons, scale.unit)
    if not scale.labels:
        return numbers
    first, last = scale.span(interval)
    bin_names = one_of_text(interval.attribute, scale.labels[first : last + 1])
    return f"{bin_names} [{numbers}]"


def condition_texts(conditions: tuple[Condition, ...], rules: RuleSet) -> list[str]:
    """Return the text of each condition, on the rule set's scales."""
    return [
        condition_text(condition, rules.scales[condition.attribute]) for condition in conditions
    ]


def premise_text(rule: Rule, rules: RuleSet) -> str:
    """Return a rule's IF part."""
    return " AND ".join(condition_texts(rule.conditions, rules))


def decision_text(rule: Rule, rules: RuleSet) -> str:
    """Return a rule's THEN part."""
    label = rules.classes[rule.named]
    title = rules.legend.titles[rule.named]
    name = value_text(label if title == spell(label) else title)
    return f"{side_of(rule)} {name}" if rules.deciding.ordered else name


def side_of(rule: Rule) -> str:
    """Return "at least" or "at most", for a rule on ordered classes."""
    return "at least" if rule.concludes[0] else "at most"


def _measures_text(certainty: float, rule: Rule, rules: RuleSet) -> str:
    measures = [f"CF {cf_text(certainty)}"]
    if rule.stated is None:
        measures.append(counted(rule.support, rules.row_name))
    return f"({', '.join([*measures, *rule.say])})"


def rule_text(rule: Rule, rules: RuleSet) -> str:
    """Return a rule as a sentence, with its measures."""
    measures = _measures_text(rule.cf, rule, rules)
    return f"IF {premise_text(rule, rules)} THEN {decision_text(rule, rules)} {measures}"


def numbered_text(rule: Rule, rules: RuleSet) -> str:
    """Return a rule's sentence after its number."""
    return f"{rule.id}. {rule_text(rule, rules)}"


def inverse_text(rule: Rule, rules: RuleSet) -> str:
    """Return a rule's inverse as a sentence, with its measures."""
    measures = _measures_text(rule.inverse.certainty, rule, rules)
    return f"IF {decision_text(rule, rules)} THEN {premise_text(rule, rules)} {measures}"


def rules_text(rules: RuleSet, sentence: Callable[[Rule, RuleSet], str] = rule_text) -> str:
    """Return a numbered sentence for each rule, one to a line."""
    width = len(str(max((rule.id for rule in rules), default=0)))
    return "\n".join(f"{rule.id:>{width}}. {sentence(rule, rules)}" for rule in rules)
