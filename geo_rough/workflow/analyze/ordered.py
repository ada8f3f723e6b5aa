"""The `analyze` job for ordered classes, by dominance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.binning.methods import discretize, for_exact_methods
from ...core.column import spell
from ...core.rough.dominance import Criterion, Dominance, with_criteria
from ...core.rough.table import KnowledgeTable
from ...present.analysis_text import ordered_analysis_text
from ...present.summaries import printable
from ...progress import Progress
from ..table.build import TrainingTable
from .reducts import Reducts, every_reduct


@dataclass(frozen=True, repr=False)
class OrderedAnalysis:
    """What the dominance-based rough set approach says about a table with ordered classes.

    Sizes count objects. Printing an analysis gives its figures and tables as text.

    Attributes
    ----------
    rows : int
        The number of objects.
    beta : float
        The admissible error.
    positive_region : int
        The number of objects that lie in the boundary of no union of classes.
    dependency : float
        Their share, which is the quality of the approximation.
    core : list of str or None
        The attributes that are in every reduct. It is None where β > 0 and the search for the
        reducts is past its limit.
    reducts : list of list of str
        Least sets of attributes that keep the quality.
    all_reducts : bool
        Whether `reducts` lists every one.
    unions : list of dict
        For each ``union``, such as "at least fair", its ``rows``, the sizes of its ``lower`` and
        ``upper`` approximations and of its ``boundary``, and its ``accuracy``.
    violations : list of dict
        Each ``row`` that breaks dominance, the worst first, with its ``class`` and its number of
        ``conflicts``. A row's number starts at 1.

    Examples
    --------
    The third site is sunnier than the second, and yet has the lower rating.

    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> sites = pd.DataFrame({"sun": [3, 5, 6, 9], "rating": [1, 2, 1, 2]})
    >>> analysis = gr.analyze(sites, "rating", gain=["sun"])
    >>> analysis.dependency, analysis.reducts
    (0.5, [['sun']])
    >>> [violation["row"] for violation in analysis.violations]
    [2, 3]
    """

    rows: int
    beta: float
    positive_region: int
    dependency: float
    core: list[str] | None
    reducts: list[list[str]]
    all_reducts: bool
    unions: list[dict[str, Any]]
    violations: list[dict[str, Any]]

    def __repr__(self) -> str:
        return printable(ordered_analysis_text(vars(self)))


def analyze_ordered(
    training_table: TrainingTable,
    gain: Sequence[Criterion],
    cost: Sequence[Criterion],
    beta: float,
    all_reducts: bool,
    progress: Progress,
) -> OrderedAnalysis:
    """Analyze a table by dominance. More of a `gain` is better, and more of a `cost` worse."""
    table, dominance = dominance_of(training_table, gain, cost, beta, progress)
    if all_reducts or beta:
        reducts = every_reduct(dominance.reducts, table.attributes, required=all_reducts)
    else:
        reducts = _one_reduct(dominance, table.attributes)
    return OrderedAnalysis(
        rows=int(table.counts.sum()),
        beta=beta,
        positive_region=dominance.positive_region,
        dependency=dominance.quality,
        core=reducts.core,
        reducts=reducts.reducts,
        all_reducts=reducts.are_all,
        unions=union_rows(dominance, training_table),
        violations=_violations(dominance, training_table),
    )


def dominance_of(
    training_table: TrainingTable,
    gain: Sequence[Criterion],
    cost: Sequence[Criterion],
    beta: float,
    progress: Progress,
) -> tuple[KnowledgeTable, Dominance]:
    """Return the table as it is compared, and the dominance among its rows.

    Criteria keep their values, unless the user chose bins. Other quantities are cut.
    """
    training_table.check_ordered([*gain, *cost])
    chosen_bins = training_table.bins
    table, sides = with_criteria(training_table.table, gain, cost)
    to_cut = [name for name in table.columns if name not in sides or name in chosen_bins]
    others, bins = for_exact_methods(table.select(to_cut), chosen_bins)
    table = replace(table, columns={**table.columns, **discretize(others, bins).columns})
    return table, Dominance(table, sides, beta, progress)


def union_rows(dominance: Dominance, training_table: TrainingTable) -> list[dict[str, Any]]:
    """Return the sizes of the approximations of each union of classes."""
    counts = training_table.table.counts
    records = []
    for union in dominance.unions:
        name = training_table.names.get(union.label, spell(union.label))
        record = {
            "union": f"{union.side} {name}",
            "rows": int(counts[union.members].sum()),
            "lower": int(counts[union.lower].sum()),
            "upper": int(counts[union.upper].sum()),
            "boundary": int(counts[union.boundary].sum()),
            "accuracy": union.accuracy,
        }
        records.append(record)
    return records


def _one_reduct(dominance: Dominance, attributes: Sequence[str]) -> Reducts:
    """Return one reduct, and as the core those of its attributes that no others make up for."""
    reduct = dominance.reduct()
    core = []
    for name in reduct:
        others = [other for other in attributes if other != name]
        if dominance.quality_of(others) != dominance.quality:
            core.append(name)
    return Reducts([reduct], core, are_all=False)


def _violations(dominance: Dominance, training_table: TrainingTable) -> list[dict[str, Any]]:
    table = training_table.table
    conflicts = dominance.violations
    worst_first = np.argsort(-conflicts, kind="stable")[: np.count_nonzero(conflicts)]
    # A feature goes by its place in the layer, in which the unlabelled ones count too.
    rows = worst_first
    if training_table.plan.per == "feature" and table.ids is not None:
        rows = table.ids[worst_first]
    codes = table.outcomes()[worst_first]
    columns = zip(rows.tolist(), codes.tolist(), conflicts[worst_first].tolist(), strict=True)
    return [
        {"row": row + 1, "class": table.classes[code], "conflicts": count}
        for row, code, count in columns
    ]
