"""An assessment, and the explanation of one place, as text."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..core.column import Category, spell
from ..core.predict.explain import Explanation
from ..core.rules.format import cf_text, condition_text, rule_text
from ..core.rules.rule import RuleSet
from ..names import listing
from .listings import rule_row
from .summaries import aligned, cell_text, percent, summary_text, table_text, without_nan

_SHOWN_RULES = 12


def headlines(found: Mapping[str, Any]) -> dict[str, str]:
    lines = {
        "Accuracy": percent(found["overall_accuracy"]),
        "Majority class alone": percent(found["baseline"]),
        "Balanced accuracy": percent(found["balanced_accuracy"]),
        "F1": cell_text(found["f1"]),
        "Kappa": cell_text(found["kappa"]),
        "Unclassified": percent(found["unclassified"]),
    }
    more = {f"AUC of {found['event']}": found["auc"], "Mean rank error": found["mean_rank_error"]}
    lines |= {title: cell_text(value) for title, value in more.items() if value is not None}
    if adjusted := found["area_adjusted"]:
        both = map(percent, (adjusted["overall_accuracy"], adjusted["overall_accuracy_margin"]))
        lines["Area-adjusted accuracy"] = " ± ".join(both)
    return lines


def assessment_text(found: Mapping[str, Any]) -> str:
    matrix = found["confusion"]
    lines = [
        [name, *map(cell_text, counts)]
        for name, counts in zip(matrix["reference"], matrix["counts"], strict=True)
    ]
    confusion = aligned(
        [["reference ↓  map →", *matrix["map"]], *lines], [True] + [False] * len(matrix["map"])
    )
    adjusted = found["area_adjusted"]["classes"] if found["area_adjusted"] else []
    tables = (found["regions"], found["cf_bands"], found["zones"], adjusted, found["sweep"])
    head = summary_text({"Assessed": found["method"], **headlines(found)})
    return "\n\n".join(
        [head, table_text(found["classes"]), confusion, *map(table_text, filter(None, tables))]
    )


def explanation_data(found: Explanation, rules: RuleSet) -> dict[str, Any]:
    def record(rule: Any) -> dict[str, Any]:
        return dict(without_nan(rule_row(rule, rules)), text=rule_text(rule, rules))

    code = found.code
    data = {
        "class": None if code is None else rules.classes[code],
        "name": None if code is None else rules.class_names[code],
        "region": found.region,
        "cf": found.cf,
        "rule": found.rule and record(found.rule),
        "unmet": [condition_text(c, rules.scales[c.attribute]) for c in found.unmet],
        "other_rules": list(map(record, found.others)),
    }
    if rules.deciding.votes:
        voters = (*found.others, *filter(None, [found.rule] * (not found.unmet)))
        votes = Counter(rules.class_names[r.named] for r in voters for _ in range(r.votes))
        data["votes"] = dict(votes.most_common())
    if rules.deciding.ordered and code is not None:
        data["lower"], data["upper"] = (rules.class_names[bound] for bound in found.bounds)
    return data


def why_text(data: Mapping[str, Any], rules: RuleSet) -> str:
    def with_unit(name: str, value: Category | None) -> str:
        unit = getattr(rules.scales.get(name), "unit", "")
        return f"{name} = " + ("missing" if value is None else f"{spell(value)} {unit}".strip())

    sure = "" if data["cf"] is None else f", CF {cf_text(data['cf'])}"
    verdict = f"{data['name']} ({data['region']}{sure})" if data["rule"] else "unclassified"
    rule, others = data["rule"], data["other_rules"]
    lines = {
        "Place": data["place"],
        "Values": ", ".join(with_unit(*pair) for pair in data["values"].items()),
        "Class": f"nodata, as a raster has none here; with gaps filled, {verdict}"
        if data["nodata"]
        else verdict,
        "Bounds": f"at least {data['lower']}, at most {data['upper']}" if "lower" in data else "",
        "Votes": listing(f"{name} {count}" for name, count in data.get("votes", {}).items()),
        "Closest" if data["unmet"] else "Rule": f"{rule['id']}. {rule['text']}" if rule else "",
        "Unmet": "; ".join(data["unmet"]),
    }
    shown = [f"{each['id']}. {each['text']}" for each in others[:_SHOWN_RULES]]
    rest = [f"and {len(others) - _SHOWN_RULES:,} more"] * (len(others) > _SHOWN_RULES)
    return "\n".join(
        [summary_text(lines), *(["", "Also matched:", *shown, *rest] if others else [])]
    )
