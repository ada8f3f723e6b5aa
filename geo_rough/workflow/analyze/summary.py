"""The `analyze` job: what rough-set theory says about a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ...core.arrays import Array
from ...core.binning.methods import Bins, discretize, for_exact_methods
from ...core.column import Category, spell
from ...core.learn.settings import criteria_option
from ...core.learn.textbook.wang_bian import seven_steps
from ...core.rough.approximate import approximate_core, approximate_reduct
from ...core.rough.approximations import check_beta
from ...core.rough.dominance import Criterion
from ...core.rough.table import KnowledgeTable
from ...errors import InputError
from ...options import check_options, option
from ...present.analysis_text import analysis_text
from ...present.summaries import printable
from ...progress import SILENT, Progress
from ..table.build import TrainingTable
from .ordered import OrderedAnalysis, analyze_ordered
from .reducts import Reducts, every_reduct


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
    tolerance: float = option(
        0.0,
        "Dependency that a reduct may give up",
        "How much of the dependency γ a reduct may give up for fewer attributes, such as 0.02.",
        metavar="T",
        at_least=0,
        at_most=1,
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
        if self.criteria and (self.best or self.wang_bian or self.tolerance):
            raise InputError(
                "with criteria there is no best reduct, no tolerance, and no Wang and Bian"
            )

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """The criteria of either direction. With any, the analysis is by dominance."""
        return self.gain + self.cost


@dataclass(frozen=True, repr=False)
class Analysis:
    """What rough-set theory says about a table.

    Sizes count objects. Printing an analysis gives its figures and tables as text.

    Attributes
    ----------
    rows : int
        The number of objects.
    granules : int
        The number of groups of objects that the attributes cannot tell apart.
    beta : float
        The admissible error. At 0 this is Pawlak's model, and above it Ziarko's.
    tolerance : float
        How much of the dependency a reduct may give up.
    positive_region : int
        The number of objects in the lower approximation of some class.
    dependency : float
        Their share, γ.
    accuracy : float or None
        The sizes of all the lower approximations over those of all the upper ones.
    core : list of str or None
        The attributes that are in every reduct. It is None where β > 0 and the search for the
        reducts is past its limit.
    reducts : list of list of str
        Least sets of attributes that keep the dependency, to within the `tolerance`.
    all_reducts : bool
        Whether `reducts` lists every one.
    best_reduct : list of str or None
        The best reduct, if a measure to choose it by was given.
    attributes : list of dict
        For each ``attribute``, its number of ``values``, its ``significance``, whether it is
        ``in_core``, and a quantity's ``cuts``.
    classes : list of dict
        For each ``class``, its ``rows``; the sizes of its ``lower`` and ``upper`` approximations,
        ``boundary``, ``negative`` region and ``absolute_boundary``; its ``accuracy``, ``quality``
        and ``kind``; and its ``threshold``, the least β at which it has no boundary.
    dependency_curve : list of (float, float)
        Each β at which the dependency steps up, with the dependency from there on.
    wang_bian : dict or None
        If they were asked for, Wang and Bian's steps: each attribute's ``significance``, those
        that are ``dropped``, the ``reduct``, and the ``consistent`` and ``inconsistent`` rows.

    Examples
    --------
    The two dry plots on clay cannot be told apart, and differ in their use.

    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> plots = pd.DataFrame(
    ...     [
    ...         ("clay", "wet", "meadow"),
    ...         ("clay", "dry", "meadow"),
    ...         ("clay", "dry", "crop"),
    ...         ("sand", "dry", "crop"),
    ...     ],
    ...     columns=["soil", "ground", "use"],
    ... )
    >>> analysis = gr.analyze(plots, "use", all_reducts=True)
    >>> analysis.granules, analysis.dependency, analysis.reducts
    (3, 0.5, [['soil', 'ground']])
    >>> [(row["class"], row["lower"], row["upper"]) for row in analysis.classes]
    [('crop', 1, 3), ('meadow', 1, 3)]
    """

    rows: int
    granules: int
    beta: float
    tolerance: float
    positive_region: int
    dependency: float
    accuracy: float | None
    core: list[str] | None
    reducts: list[list[str]]
    all_reducts: bool
    best_reduct: list[str] | None
    attributes: list[dict[str, Any]]
    classes: list[dict[str, Any]]
    dependency_curve: list[tuple[float, float]]
    wang_bian: dict[str, Any] | None

    def __repr__(self) -> str:
        return printable(analysis_text(vars(self)))


def analyze(
    training_table: TrainingTable, questions: Questions, progress: Progress = SILENT
) -> Analysis | OrderedAnalysis:
    """Answer the questions about a table: by dominance if they have criteria."""
    beta = questions.beta
    if questions.criteria:
        return analyze_ordered(
            training_table, questions.gain, questions.cost, beta, questions.all_reducts, progress
        )
    table, bins = granular(training_table)
    weights = training_table.weights
    reducts = _reducts(table, questions, weights, progress)
    best_reduct = None
    if questions.best:
        values = weights if questions.best == "weight" else questions.costs
        among = reducts.reducts if reducts.are_all else []
        best_reduct = table.best_reduct(
            questions.best, values, beta=beta, among=among, progress=progress
        )
    attributes = [
        _attribute_row(table, name, beta, reducts.core, bins.get(name))
        for name in progress.track("Weighing attributes", table.columns, len(table.columns))
    ]
    return Analysis(
        rows=int(table.counts.sum()),
        granules=int(table.granules().max()) + 1,
        beta=beta,
        tolerance=questions.tolerance,
        positive_region=table.positive_region(beta=beta),
        dependency=table.dependency(beta=beta),
        accuracy=table.accuracy(beta=beta),
        core=reducts.core,
        reducts=reducts.reducts,
        all_reducts=reducts.are_all,
        best_reduct=best_reduct,
        attributes=attributes,
        classes=class_rows(table, beta, training_table.names),
        dependency_curve=[(float(step), gamma) for step, gamma in table.dependency_curve()],
        wang_bian=_wang_bian(table, weights, questions, progress) if questions.wang_bian else None,
    )


def granular(training_table: TrainingTable) -> tuple[KnowledgeTable, dict[str, Bins]]:
    """Return the table with only categories, and the bins that its quantities were cut into."""
    table, bins = for_exact_methods(training_table.table, training_table.bins)
    return discretize(table, bins), bins


def class_rows(
    table: KnowledgeTable, beta: float, names: Mapping[Category, str]
) -> list[dict[str, Any]]:
    """Return the sizes and measures of each class's approximations."""

    def size(rows: Array) -> int:
        return int(table.counts[rows].sum())

    records = []
    for label in table.classes:
        approximation = table.approximate(label, beta=beta)
        threshold = approximation.threshold
        record = {
            "class": names.get(label, label),
            "rows": size(table.members(label)),
            "lower": size(approximation.lower),
            "upper": size(approximation.upper),
            "boundary": size(approximation.boundary),
            "negative": size(approximation.negative),
            "absolute_boundary": size(approximation.absolute_boundary),
            "accuracy": approximation.accuracy,
            "quality": approximation.quality,
            "kind": approximation.kind,
            "threshold": None if threshold is None else float(threshold),
        }
        records.append(record)
    return records


def _reducts(
    table: KnowledgeTable, questions: Questions, weights: Mapping[str, float], progress: Progress
) -> Reducts:
    """Return one reduct, or all where the questions need that. Above β = 0, the core does."""
    beta = questions.beta
    tolerance = questions.tolerance
    # Only the best exact reduct by weight, at β = 0, is found without the others.
    best_needs_all = questions.best is not None and (
        questions.best != "weight" or beta or tolerance
    )
    required = bool(questions.all_reducts or best_needs_all)
    if tolerance and not (required or beta):
        reduct = approximate_reduct(table, tolerance, weights)
        return Reducts([reduct], approximate_core(table, tolerance), are_all=False)
    if not (required or beta):
        return Reducts([table.reduct(weights)], table.core(), are_all=False)
    search = partial(table.reducts, beta=beta, tolerance=tolerance, progress=progress)
    return every_reduct(search, table.columns, required=required)


def _attribute_row(
    table: KnowledgeTable, name: str, beta: float, core: list[str] | None, bins: Bins | None
) -> dict[str, Any]:
    return {
        "attribute": name,
        "values": int(table.granules(name).max()) + 1,
        "significance": table.significance(name, beta=beta),
        "in_core": None if core is None else name in core,
        "cuts": None if bins is None else ", ".join(map(spell, bins.breaks)),
    }


def _wang_bian(
    table: KnowledgeTable, weights: Mapping[str, float], questions: Questions, progress: Progress
) -> dict[str, Any]:
    steps = seven_steps(table, weights, progress, questions.tolerance)
    consistent = [
        record | {"value_core": row.core, "value_reducts": row.reducts, "chosen": row.chosen}
        for record, row in zip(_records(steps.consistent), steps.rows, strict=True)
    ]
    return {
        "significance": steps.significance,
        "dropped": steps.dropped,
        "reduct": steps.reduct,
        "consistent": consistent,
        "inconsistent": _records(steps.inconsistent),
    }


def _records(table: KnowledgeTable) -> list[dict[str, Any]]:
    columns = [column.to_list() for column in table.columns.values()]
    rows = zip(*columns, strict=True)
    records = []
    for row, code, count in zip(rows, table.outcomes(), table.counts.tolist(), strict=True):
        values = dict(zip(table.columns, row, strict=True))
        records.append({"values": values, "decision": table.classes[code], "count": count})
    return records
