"""An assessment, and the explanation of one place, as text."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..core.column import Category, spell
from ..core.predict.explain import Explanation
from ..core.rules.format import condition_texts
from ..core.rules.rule import NumericScale, RuleSet
from ..core.rules.words import cf_text
from .listings import rule_row_with_text
from .summaries import (
    aligned,
    cell_text,
    first_lines,
    paragraphs,
    percent,
    summary_text,
    table_text,
    without_nan,
)

_SHOWN_RULES = 12


def headlines(assessment: Mapping[str, Any]) -> dict[str, str]:
    """Return an assessment's main figures as text, by their titles."""
    lines = {
        "Accuracy": percent(assessment["overall_accuracy"]),
        "Majority class alone": percent(assessment["baseline"]),
        "Balanced accuracy": percent(assessment["balanced_accuracy"]),
        "F1": cell_text(assessment["f1"]),
        "Kappa": cell_text(assessment["kappa"]),
        "Unclassified": percent(assessment["unclassified"]),
    }
    if assessment["auc"] is not None:
        lines[f"AUC of {assessment['event']}"] = cell_text(assessment["auc"])
    if assessment["mean_rank_error"] is not None:
        lines["Mean rank error"] = cell_text(assessment["mean_rank_error"])
    adjusted = assessment["area_adjusted"]
    if adjusted:
        accuracy = percent(adjusted["overall_accuracy"])
        margin = percent(adjusted["overall_accuracy_margin"])
        lines["Area-adjusted accuracy"] = f"{accuracy} ± {margin}"
    return lines


def assessment_text(assessment: Mapping[str, Any]) -> str:
    """Return an assessment as text: its main figures, and every table that it has."""
    adjusted = assessment["area_adjusted"]
    return paragraphs(
        summary_text({"Assessed": assessment["method"], **headlines(assessment)}),
        table_text(assessment["classes"]),
        _confusion_text(assessment["confusion"]),
        table_text(assessment["regions"]),
        table_text(assessment["cf_bands"]),
        table_text(assessment["zones"]),
        table_text(adjusted["classes"] if adjusted else []),
        table_text(assessment["sweep"]),
    )


def _confusion_text(matrix: Mapping[str, Any]) -> str:
    lines = [["reference ↓  map →", *matrix["map"]]]
    for name, counts in zip(matrix["reference"], matrix["counts"], strict=True):
        lines.append([name, *map(cell_text, counts)])
    return aligned(lines, to_left=[column == 0 for column in range(len(lines[0]))])


def explanation_data(explanation: Explanation, rules: RuleSet) -> dict[str, Any]:
    """Return why a row gets its class, as plain data."""
    code = explanation.code
    rule = explanation.rule
    others = [rule_row_with_text(other, rules) for other in explanation.others]
    data = {
        "class": None if code is None else rules.classes[code],
        "name": None if code is None else rules.class_names[code],
        "region": explanation.region,
        "cf": explanation.cf,
        "rule": None if rule is None else without_nan(rule_row_with_text(rule, rules)),
        "unmet": condition_texts(explanation.unmet, rules),
        "other_rules": without_nan(others),
    }
    if rules.deciding.votes:
        data["votes"] = _votes_by_class(explanation, rules)
    if rules.deciding.ordered and code is not None:
        lower, upper = explanation.bounds
        data["lower"] = rules.class_names[lower]
        data["upper"] = rules.class_names[upper]
    return data


def _votes_by_class(explanation: Explanation, rules: RuleSet) -> dict[str, float]:
    """Return each class's sum over the rules that match in full, the greatest first."""
    voters = list(explanation.others)
    if explanation.rule is not None and not explanation.unmet:
        voters.append(explanation.rule)
    hundredths: Counter[str] = Counter()
    for rule in sorted(voters, key=lambda rule: rule.named):
        hundredths[rules.class_names[rule.named]] += rule.hundredths
    return {name: total / 100 for name, total in hundredths.most_common()}


def why_text(data: Mapping[str, Any], rules: RuleSet) -> str:
    """Return as text what `explanation_data` gives, with the row's place and values added."""
    values = [_value_text(name, value, rules) for name, value in data["values"].items()]
    lines = {"Place": data["place"], "Values": ", ".join(values), "Class": _verdict_text(data)}
    if "lower" in data:
        lines["Bounds"] = f"at least {data['lower']}, at most {data['upper']}"
    if data["rule"]:
        lines["Closest" if data["unmet"] else "Rule"] = _rule_line(data["rule"])
    lines["Unmet"] = "; ".join(data["unmet"])

    if "votes" in data:
        return paragraphs(summary_text(lines), *_vote_texts(data, rules))
    others = first_lines([_rule_line(rule) for rule in data["other_rules"]], _SHOWN_RULES)
    also_matched = "\n".join(["Also matched:", *others]) if others else ""
    return paragraphs(summary_text(lines), also_matched)


def _vote_texts(data: Mapping[str, Any], rules: RuleSet) -> list[str]:
    """Return for each class its sum, and under that its matching rules, the weightiest first."""
    matching = [*data["other_rules"], *([data["rule"]] if data["cf"] is not None else [])]
    matching.sort(key=lambda rule: (-(rule.get("weight") or 0), rule["id"]))
    texts = []
    for name, total in data["votes"].items():
        own = [rule for rule in matching if rule.get("name", spell(rule["decision"])) == name]
        lines = first_lines([_rule_line(rule) for rule in own], _SHOWN_RULES)
        texts.append("\n  ".join([f"For {name}, a sum of {total:g}:", *lines]))
    return texts


def _value_text(name: str, value: Category | None, rules: RuleSet) -> str:
    if value is None:
        return f"{name} = missing"
    scale = rules.scales.get(name)
    unit = scale.unit if isinstance(scale, NumericScale) else ""
    return f"{name} = " + f"{spell(value)} {unit}".strip()


def _verdict_text(data: Mapping[str, Any]) -> str:
    if not data["rule"]:
        verdict = "unclassified"
    elif data["cf"] is None:
        verdict = f"{data['name']} ({data['region']})"
    else:
        verdict = f"{data['name']} ({data['region']}, CF {cf_text(data['cf'])})"
    if data["nodata"]:
        return f"nodata, as a raster has none here; with gaps filled, {verdict}"
    return verdict


def _rule_line(rule: Mapping[str, Any]) -> str:
    return f"{rule['id']}. {rule['text']}"
