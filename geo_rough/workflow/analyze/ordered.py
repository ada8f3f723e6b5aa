"""The `analyze` job for ordered classes, by dominance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.binning.methods import discretize, for_exact_methods
from ...core.column import Column, spell
from ...core.rough.dominance import Criterion, Dominance, with_criteria
from ...core.rough.table import KnowledgeTable
from ...errors import LimitError, warn
from ...present.analysis_text import ordered_analysis_text
from ...present.summaries import printable
from ...progress import Progress
from ..table.build import TrainingTable


@dataclass(frozen=True, repr=False)
class OrderedAnalysis:
    """Sizes count objects. docs/suitability.md defines each measure."""

    rows: int
    beta: float
    positive_region: int
    dependency: float
    """The quality of the approximation."""
    core: list[str] | None
    reducts: list[list[str]]
    all_reducts: bool
    unions: list[dict[str, Any]]
    violations: list[dict[str, Any]]
    """The rows that break dominance, the worst first. A row's number starts at 1."""

    def __repr__(self) -> str:
        return printable(ordered_analysis_text(vars(self)))


def dominance_of(
    tabulated: TrainingTable,
    gain: Sequence[Criterion],
    cost: Sequence[Criterion],
    beta: float,
    progress: Progress,
) -> tuple[KnowledgeTable, Dominance]:
    """Criteria keep their values, unless the user chose bins. Other quantities are cut."""
    tabulated.check_ordered([*gain, *cost])
    table, sides = with_criteria(tabulated.table, gain, cost)
    others = table.select(n for n in table.columns if n not in sides or n in tabulated.bins)
    columns: dict[str, Column] = dict(
        discretize(*for_exact_methods(others, tabulated.bins)).columns
    )
    table = replace(table, columns={**table.columns, **columns})
    return table, Dominance(table, sides, beta, progress)


def union_rows(dominance: Dominance, tabulated: TrainingTable) -> list[dict[str, Any]]:
    counts = tabulated.table.counts
    return [
        {"union": f"{each.side} {tabulated.names.get(each.label, spell(each.label))}"}
        | {"rows": int(counts[each.members].sum())}
        | {key: int(counts[getattr(each, key)].sum()) for key in ("lower", "upper", "boundary")}
        | {"accuracy": each.accuracy}
        for each in dominance.unions
    ]


def analyze_ordered(
    tabulated: TrainingTable,
    gain: Sequence[Criterion],
    cost: Sequence[Criterion],
    beta: float,
    all_reducts: bool,
    progress: Progress,
) -> OrderedAnalysis:
    table, found = dominance_of(tabulated, gain, cost, beta, progress)
    names, reducts, core = table.attributes, [], None
    if all_reducts or beta:
        try:
            reducts = found.reducts()
            core = [name for name in names if all(name in reduct for reduct in reducts)]
        except LimitError as error:
            if all_reducts:
                raise
            warn(f"the core and the reducts are left out: {error}")
    else:
        reducts = [found.reduct()]
        core = [
            n for n in reducts[0] if found.quality_of(m for m in names if m != n) != found.quality
        ]
    counts = found.violations
    worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    numbers = (
        table.ids
        if tabulated.plan.per == "feature" and table.ids is not None
        else np.arange(len(table))
    )
    labels = table.outcomes()[worst].tolist()
    return OrderedAnalysis(
        rows=int(table.counts.sum()),
        beta=beta,
        positive_region=found.positive_region,
        dependency=found.quality,
        core=core,
        reducts=reducts,
        all_reducts=bool(reducts and (all_reducts or beta)),
        unions=union_rows(found, tabulated),
        violations=[
            {"row": row + 1, "class": table.classes[code], "conflicts": count}
            for row, code, count in zip(
                numbers[worst].tolist(), labels, counts[worst].tolist(), strict=True
            )
        ],
    )
