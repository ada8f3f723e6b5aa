"""What each attribute adds, in the terms of rough sets. Those need coarse bins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..arrays import Array
from ..binning.methods import class_bits, class_histogram, entropy_splits
from ..column import Column
from ..rough.table import KnowledgeTable
from ..rules.rule import CategoryScale
from ..rules.scales import scales_of
from . import tuning
from .binned import Task
from .choose.screen import even_splits, merged_bins
from .selection import Selection


@dataclass(frozen=True)
class Importance:
    """The importance of one attribute.

    Attributes
    ----------
    attribute : str
    in_reduct : bool
    significance : float
        The fall in the reduct's dependency γ without it.
    information : float
        The share of the class's entropy that it explains alone.
    folds : int or None
        The number of folds that chose it, if rows were held out.
    reason : str
        Why it is not in the reduct, if that is known.
    """

    attribute: str
    in_reduct: bool
    significance: float
    information: float
    folds: int | None
    reason: str


@dataclass(frozen=True, eq=False)
class Reduction:
    """A reduct, and the importance of every attribute.

    Attributes
    ----------
    reduct : list of str
    worth : list of Importance
        The reduct's attributes come first, and the most significant first among them.
    coarse : KnowledgeTable
        The reduct's attributes, on coarse bins.
    """

    reduct: list[str]
    worth: list[Importance]
    coarse: KnowledgeTable


def weigh_attributes(
    table: KnowledgeTable, reduct: Sequence[str], selection: Selection | None, task: Task
) -> Reduction:
    """Weigh each of a table's attributes against its reduct."""
    selection = selection or Selection()
    codes = _coarse_codes(table, task)
    kept = [name for name in table.columns if name in reduct]
    coarse = replace(table, columns={name: Column(codes[name]) for name in kept})
    worths = []
    for name in task.progress.track("Weighing attributes", table.columns, len(table.columns)):
        worth = Importance(
            attribute=name,
            in_reduct=name in kept,
            significance=coarse.significance(name) if name in kept else 0.0,
            information=_information(codes[name], table),
            folds=selection.chosen_in.get(name, 0) if selection.folds else None,
            reason=selection.dropped.get(name, ""),
        )
        worths.append(worth)
    worths.sort(key=lambda worth: (not worth.in_reduct, -worth.significance, -worth.information))
    return Reduction(kept, worths, coarse)


def _coarse_codes(table: KnowledgeTable, task: Task) -> dict[str, Array]:
    """Return each quantity's bins merged by entropy into a few.

    Where entropy finds no cut, or has too few rows to go by, quantiles are added. Categories keep
    their bins, and so do the attributes that have the user's.
    """
    coarse = {}
    for name, scale in scales_of(table, task.bins, task.progress).items():
        bins = scale.bins(table.columns[name])
        if isinstance(scale, CategoryScale) or name in task.bins:
            coarse[name] = bins
            continue
        histogram = class_histogram(bins, scale.size, table)[: scale.known_bins]
        splits = entropy_splits(histogram, tuning.COARSE_BINS)
        if not splits or table.counts.sum() < tuning.ROWS_TO_TEST_QUANTITIES:
            splits = sorted({*splits, *even_splits(histogram, 2 * tuning.COARSE_BINS)})
        coarse[name] = merged_bins(bins, splits, scale)
    return coarse


def _information(codes: Array, table: KnowledgeTable) -> float:
    histogram = class_histogram(codes, int(codes.max()) + 1, table)
    whole = float(class_bits(histogram.sum(axis=0)))
    return float(whole - class_bits(histogram).sum()) / (whole or 1)
