"""The `analyze` job: what rough-set theory says about a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ...core.binning.methods import Bins, discretize, for_exact_methods
from ...core.column import Category, spell
from ...core.learn.settings import criteria_option
from ...core.learn.textbook.wang_bian import seven_steps
from ...core.rough.approximations import check_beta
from ...core.rough.dominance import Criterion
from ...core.rough.table import KnowledgeTable
from ...errors import InputError, LimitError, warn
from ...options import check_options, option
from ...present.analysis_text import analysis_text
from ...present.summaries import printable
from ...progress import SILENT, Progress
from ..table.build import TrainingTable
from .ordered import OrderedAnalysis, analyze_ordered


@dataclass(frozen=True)
class Questions:
    """What to find out of a table."""

    beta: float = option(
        0.0,
        "Admissible error (β)",
        "0 is Pawlak's model. Above 0, rows count as sure where this share at most disagrees.",
        at_least=0,
        at_most=0.5,
        check=partial(check_beta, allow_limit=True),
    )
    all_reducts: bool = option(False, "List all reducts", "List every reduct, not just one.")
    best: Literal["size", "cost", "combinations", "weight"] | None = option(
        None,
        "Best reduct by",
        "Find the best reduct by this measure. With costs, it is by cost.",
        choices={
            "size": "Fewest attributes",
            "cost": "Lowest total cost",
            "combinations": "Fewest value combinations",
            "weight": "Prior weight",
        },
    )
    costs: dict[str, float] = option(
        {}, "Costs", "What it costs to measure an attribute, by default 1.", metavar="NAME=C"
    )
    wang_bian: bool = option(
        False, "Wang and Bian's steps", "Show the tables, value cores and value reducts."
    )
    all_cells: bool = option(False, "All cells", "Count all of a label raster, not a sample.")
    gain: tuple[Criterion, ...] = criteria_option("better")
    cost: tuple[Criterion, ...] = criteria_option("worse")

    def __post_init__(self) -> None:
        check_options(self)
        if self.costs and self.best is None:
            object.__setattr__(self, "best", "cost")
        if self.criteria and (self.best or self.wang_bian):
            raise InputError("with criteria there is no best reduct, and no Wang and Bian")

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """The criteria of either direction. With any, the analysis is by dominance."""
        return self.gain + self.cost


@dataclass(frozen=True, repr=False)
class Analysis:
    """Sizes count objects. docs/rough-sets.md defines each measure."""

    rows: int
    granules: int
    beta: float
    positive_region: int
    dependency: float
    accuracy: float | None
    core: list[str] | None
    """None where β > 0 and the search for it is past its limit."""
    reducts: list[list[str]]
    all_reducts: bool
    """Whether `reducts` lists every one."""
    best_reduct: list[str] | None
    attributes: list[dict[str, Any]]
    classes: list[dict[str, Any]]
    dependency_curve: list[tuple[float, float]]
    wang_bian: dict[str, Any] | None

    def __repr__(self) -> str:
        return printable(analysis_text(vars(self)))


def granular(tabulated: TrainingTable) -> tuple[KnowledgeTable, dict[str, Bins]]:
    """The table with only categories, and the bins that its quantities were cut into."""
    table, bins = for_exact_methods(tabulated.table, tabulated.bins)
    return discretize(table, bins), bins


def class_rows(
    table: KnowledgeTable, beta: float, names: Mapping[Category, str]
) -> list[dict[str, Any]]:
    rows = []
    for label in table.classes:
        found = table.approximate(label, beta=beta)
        regions = ("lower", "upper", "boundary", "negative", "absolute_boundary")
        rows.append(
            {
                "class": names.get(label, label),
                "rows": int(table.counts[table.members(label)].sum()),
            }
            | {region: int(table.counts[getattr(found, region)].sum()) for region in regions}
            | {"accuracy": found.accuracy, "quality": found.quality, "kind": found.kind}
            | {"threshold": None if found.threshold is None else float(found.threshold)}
        )
    return rows


def _reducts(
    table: KnowledgeTable, asked: Questions, weights: Mapping[str, float], progress: Progress
) -> tuple[list[list[str]], bool]:
    needed = asked.all_reducts or asked.best not in (None, "weight") or (asked.best and asked.beta)
    if not (needed or asked.beta):
        return [table.reduct(weights)], False
    try:
        return table.reducts(beta=asked.beta, progress=progress), True
    except LimitError as error:
        if needed:
            raise
        warn(f"the core and the reducts are left out: {error}")
        return [], False


def _steps(
    table: KnowledgeTable, weights: Mapping[str, float], progress: Progress
) -> dict[str, Any]:
    steps = seven_steps(table, weights, progress)

    def records(part: KnowledgeTable) -> list[dict[str, Any]]:
        values = zip(*(column.to_list() for column in part.columns.values()), strict=True)
        return [
            {"values": dict(zip(part.columns, row, strict=True)), "decision": part.classes[code]}
            | {"count": count}
            for row, code, count in zip(values, part.outcomes(), part.counts.tolist(), strict=True)
        ]

    consistent = [
        record | {"value_core": row.core, "value_reducts": row.reducts, "chosen": row.chosen}
        for record, row in zip(records(steps.consistent), steps.rows, strict=True)
    ]
    return {
        "significance": steps.significance,
        "dropped": steps.dropped,
        "reduct": steps.reduct,
        "consistent": consistent,
        "inconsistent": records(steps.inconsistent),
    }


def analyze(
    tabulated: TrainingTable, asked: Questions, progress: Progress = SILENT
) -> Analysis | OrderedAnalysis:
    if asked.criteria:
        criteria = asked.gain, asked.cost
        return analyze_ordered(tabulated, *criteria, asked.beta, asked.all_reducts, progress)
    (table, bins), beta, weights = granular(tabulated), asked.beta, tabulated.weights
    reducts, complete = _reducts(table, asked, weights, progress)
    core = table.core() if not beta else None
    if beta and complete:
        core = [name for name in table.columns if all(name in reduct for reduct in reducts)]
    best = None
    if asked.best:
        values, among = weights if asked.best == "weight" else asked.costs, reducts * complete
        best = table.best_reduct(asked.best, values, beta=beta, among=among, progress=progress)
    attributes = [
        {
            "attribute": name,
            "values": int(table.granules(name).max()) + 1,
            "significance": table.significance(name, beta=beta),
            "in_core": None if core is None else name in core,
            "cuts": ", ".join(map(spell, bins[name].breaks)) if name in bins else None,
        }
        for name in progress.track("Weighing attributes", table.columns, len(table.columns))
    ]
    return Analysis(
        rows=int(table.counts.sum()),
        granules=int(table.granules().max()) + 1,
        beta=beta,
        positive_region=table.positive_region(beta=beta),
        dependency=table.dependency(beta=beta),
        accuracy=table.accuracy(beta=beta),
        core=core,
        reducts=reducts,
        all_reducts=complete,
        best_reduct=best,
        attributes=attributes,
        classes=class_rows(table, beta, tabulated.names),
        dependency_curve=[(float(step), gamma) for step, gamma in table.dependency_curve()],
        wang_bian=_steps(table, weights, progress) if asked.wang_bian else None,
    )
