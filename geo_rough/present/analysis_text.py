"""An analysis, and an answer to some facts, as text."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.column import spell
from ..core.predict.infer import Answer
from ..core.rules.format import condition_texts, numbered_text
from ..core.rules.rule import RuleSet
from ..core.rules.words import cf_text
from ..names import counted, listing
from .listings import rule_row_with_text
from .summaries import cell_text, first_lines, paragraphs, summary_text, table_text

_SHOWN_STEPS = 8
_SHOWN_VIOLATIONS = 8
_SHOWN_ATTRIBUTES = 8


def set_text(names: Iterable[str]) -> str:
    """Return names as a set in braces."""
    return "{" + ", ".join(names) + "}"


def wang_bian_rows(steps: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return Wang and Bian's consistent and inconsistent tables as one."""
    records = []
    for table in ("consistent", "inconsistent"):
        for row in steps[table]:
            values = [
                f"{name} = {'?' if value is None else spell(value)}"
                for name, value in row["values"].items()
            ]
            is_reduced = "chosen" in row
            records.append(
                {
                    "row": ", ".join(values),
                    "decision": spell(row["decision"]),
                    "count": row["count"],
                    "table": table,
                    "value_core": set_text(row["value_core"]) if is_reduced else "",
                    "value_reducts": " ".join(map(set_text, row.get("value_reducts", ()))),
                    "chosen": set_text(row["chosen"]) if is_reduced else "",
                }
            )
    return records


def analysis_text(analysis: Mapping[str, Any], max_reducts: int | None = None) -> str:
    """Return an analysis as text. `max_reducts` also limits the rows of Wang and Bian's table."""
    rows = counted(analysis["rows"], "row")
    granules = counted(analysis["granules"], "granule")
    steps = [f"{gamma:.3f} from {beta:.4g}" for beta, gamma in analysis["dependency_curve"]]
    best_reduct = analysis["best_reduct"]
    lines = {
        "Table": f"{rows} in {granules}",
        "β": f"{analysis['beta']:g}",
        "Tolerance": f"{analysis['tolerance']:g}" if analysis["tolerance"] else "",
        "Positive": counted(analysis["positive_region"], "row"),
        "Dependency": cell_text(analysis["dependency"]),
        "Accuracy": cell_text(analysis["accuracy"]),
        "γ over β": listing(steps, _SHOWN_STEPS),
        "Core": _core_text(analysis),
        "Best reduct": "" if best_reduct is None else set_text(best_reduct),
    }
    if not analysis["classes"]:
        lines = {title: lines[title] for title in ("Table", "Tolerance", "Core", "Best reduct")}
    attributes = [row | {"cuts": row["cuts"] or ""} for row in analysis["attributes"]]
    return paragraphs(
        summary_text(lines),
        table_text(attributes),
        table_text(analysis["classes"]),
        _reducts_text(analysis, max_reducts),
        _wang_bian_text(analysis["wang_bian"], max_reducts),
    )


def ordered_analysis_text(analysis: Mapping[str, Any], max_reducts: int | None = None) -> str:
    """Return an analysis of ordered classes as text."""
    violations = analysis["violations"]
    breaking = counted(len(violations), "row")
    lines = {
        "Table": counted(analysis["rows"], "row"),
        "β": f"{analysis['beta']:g}",
        "Quality": cell_text(analysis["dependency"]),
        "Core": _core_text(analysis),
        "Breaking": f"{breaking} that dominate a higher class, or the reverse",
    }
    worst = ""
    if violations:
        worst = f"The worst of those:\n{table_text(violations[:_SHOWN_VIOLATIONS])}"
    return paragraphs(
        summary_text(lines),
        table_text(analysis["unions"]),
        _reducts_text(analysis, max_reducts),
        worst,
    )


def _core_text(analysis: Mapping[str, Any]) -> str:
    return "not computed" if analysis["core"] is None else set_text(analysis["core"])


def _reducts_text(analysis: Mapping[str, Any], limit: int | None) -> str:
    reducts = analysis["reducts"]
    if not reducts:
        return ""
    title = f"All reducts ({len(reducts):,}):" if analysis["all_reducts"] else "One reduct:"
    return "\n".join([title, *first_lines(list(map(set_text, reducts)), limit)])


def _wang_bian_text(steps: Mapping[str, Any] | None, max_rows: int | None) -> str:
    if not steps:
        return ""
    title = f"Wang and Bian: dropped {set_text(steps['dropped'])}, kept {set_text(steps['reduct'])}"
    return f"{title}\n{table_text(wang_bian_rows(steps)[:max_rows])}"


def answer_data(answer: Answer, rules: RuleSet) -> dict[str, Any]:
    """Return an answer as plain data, with its conditions as text."""
    rule = answer.rule
    data: dict[str, Any] = {"decision": answer.decision}
    if rules.names:
        data["name"] = None if rule is None else rules.names[rule.named]
    return data | {
        "cf": answer.cf,
        "uncertain": answer.uncertain,
        "region": answer.region,
        "rule": None if rule is None else rule_row_with_text(rule, rules),
        "met": condition_texts(answer.met, rules),
        "failed": condition_texts(answer.failed, rules),
        "unknown": condition_texts(answer.unknown, rules),
        "measure_next": list(answer.measure_next),
    }


def answer_text(answer: Answer, rules: RuleSet) -> str:
    """Return an answer as text."""
    return summary_text(
        {
            "Decision": _decision_text(answer, rules),
            "Rule": "" if answer.rule is None else numbered_text(answer.rule, rules),
            "Met": "; ".join(condition_texts(answer.met, rules)),
            "Failed": "; ".join(condition_texts(answer.failed, rules)),
            "Unknown": "; ".join(condition_texts(answer.unknown, rules)),
            "Measure": listing(answer.measure_next, _SHOWN_ATTRIBUTES),
        }
    )


def _decision_text(answer: Answer, rules: RuleSet) -> str:
    if answer.rule is None:
        return "none: no rule is close to these facts"
    name = rules.class_names[answer.rule.named]
    if answer.uncertain:
        return f"{name} (uncertain: no rule matches in full)"
    return f"{name} (CF {cf_text(answer.rule.cf)}, {answer.region})"
