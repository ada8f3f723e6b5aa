"""An analysis, and an answer to some facts, as text."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.column import spell
from ..core.predict.infer import Answer
from ..core.rules.format import cf_text, condition_text, rule_text
from ..core.rules.rule import RuleSet
from ..names import counted, listing
from .listings import rule_row
from .summaries import cell_text, summary_text, table_text

_SHOWN_STEPS = 8


def set_text(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def wang_bian_rows(steps: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The consistent and the inconsistent table as one."""
    return [
        {
            "row": ", ".join(
                f"{k} = {'?' if v is None else spell(v)}" for k, v in row["values"].items()
            ),
            "decision": spell(row["decision"]),
            "count": row["count"],
            "table": kind,
            "value_core": set_text(row["value_core"]) if "chosen" in row else "",
            "value_reducts": " ".join(map(set_text, row.get("value_reducts", ()))),
            "chosen": set_text(row["chosen"]) if "chosen" in row else "",
        }
        for kind in ("consistent", "inconsistent")
        for row in steps[kind]
    ]


def _reducts_text(found: Mapping[str, Any], most: int | None) -> str:
    reducts = found["reducts"]
    title = f"All reducts ({len(reducts):,}):" if found["all_reducts"] else "One reduct:"
    rest = [f"and {len(reducts) - most:,} more"] if most and most < len(reducts) else []
    return "\n".join([title, *map(set_text, reducts[:most]), *rest]) if reducts else ""


def ordered_analysis_text(found: Mapping[str, Any], most_reducts: int | None = None) -> str:
    breaking = found["violations"]
    lines = {
        "Table": counted(found["rows"], "row"),
        "β": f"{found['beta']:g}",
        "Quality": cell_text(found["dependency"]),
        "Core": "not computed" if found["core"] is None else set_text(found["core"]),
        "Breaking": f"{counted(len(breaking), 'row')} that dominate a higher class, or the reverse",
    }
    worst = f"The worst of those:\n{table_text(breaking[:_SHOWN_STEPS])}" if breaking else ""
    parts = (
        summary_text(lines),
        table_text(found["unions"]),
        _reducts_text(found, most_reducts),
        worst,
    )
    return "\n\n".join(filter(None, parts))


def analysis_text(found: Mapping[str, Any], most_reducts: int | None = None) -> str:
    curve = found["dependency_curve"]
    steps = listing((f"{gamma:.3f} from {beta:.4g}" for beta, gamma in curve), _SHOWN_STEPS)
    lines = {
        "Table": f"{counted(found['rows'], 'row')} in {counted(found['granules'], 'granule')}",
        "β": f"{found['beta']:g}",
        "Positive": counted(found["positive_region"], "row"),
        "Dependency": cell_text(found["dependency"]),
        "Accuracy": cell_text(found["accuracy"]),
        "γ over β": steps,
        "Core": "not computed" if found["core"] is None else set_text(found["core"]),
        "Best reduct": "" if found["best_reduct"] is None else set_text(found["best_reduct"]),
    }
    if not found["classes"]:
        lines = {key: lines[key] for key in ("Table", "Core", "Best reduct")}
    attributes = [row | {"cuts": row["cuts"] or ""} for row in found["attributes"]]
    parts = [summary_text(lines), table_text(attributes), table_text(found["classes"])]
    parts.append(_reducts_text(found, most_reducts))
    if steps := found["wang_bian"]:
        title = (
            f"Wang and Bian: dropped {set_text(steps['dropped'])}, kept {set_text(steps['reduct'])}"
        )
        parts.append(f"{title}\n{table_text(wang_bian_rows(steps)[:most_reducts])}")
    return "\n\n".join(filter(None, parts))


def answer_data(answer: Answer, rules: RuleSet) -> dict[str, Any]:
    rule = answer.rule
    conditions = {
        state: [condition_text(c, rules.scales[c.attribute]) for c in getattr(answer, state)]
        for state in ("met", "failed", "unknown")
    }
    return {
        "decision": answer.decision,
        **({"name": rule and rules.names[rule.named]} if rules.names else {}),
        "cf": answer.cf,
        "uncertain": answer.uncertain,
        "region": answer.region,
        "rule": rule and rule_row(rule, rules) | {"text": rule_text(rule, rules)},
        **conditions,
        "measure_next": list(answer.measure_next),
    }


def answer_text(answer: Answer, rules: RuleSet) -> str:
    data, rule = answer_data(answer, rules), answer.rule
    decision = "none: no rule is close to these facts"
    if rule:
        sure = f"CF {cf_text(rule.cf)}, {answer.region}"
        how = "uncertain: no rule matches in full" if answer.uncertain else sure
        decision = f"{rules.class_names[rule.named]} ({how})"
    return summary_text(
        {
            "Decision": decision,
            "Rule": f"{rule.id}. {rule_text(rule, rules)}" if rule else "",
            **{
                state.capitalize(): "; ".join(data[state]) for state in ("met", "failed", "unknown")
            },
            "Measure": listing(answer.measure_next, 8),
        }
    )
