"""What each attribute adds, on the coarse bins that the working reduct is chosen from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...progress import SILENT, Progress
from ..arrays import Array
from ..binning.methods import Bins, class_bits, class_histogram
from ..column import Column
from ..rough.table import KnowledgeTable
from .covering.learner import Learner
from .settings import Settings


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
    """

    attribute: str
    in_reduct: bool
    significance: float
    information: float


@dataclass(frozen=True, eq=False)
class Reduction:
    """A working reduct, and the importance of every attribute.

    Attributes
    ----------
    reduct : list of str
    worth : list of Worth
        The reduct's attributes come first, and the most significant first among them.
    coarse : KnowledgeTable
        The reduct's attributes, on coarse bins.
    """

    reduct: list[str]
    worth: list[Importance]
    coarse: KnowledgeTable


def reduce_attributes(
    table: KnowledgeTable,
    *,
    bins: Mapping[str, Bins],
    weights: Mapping[str, float],
    reduct: Sequence[str] | None = None,
    progress: Progress = SILENT,
) -> Reduction:
    """Weigh each attribute against a model's `reduct`, or else the one that learning would use."""
    learner = Learner.of(table, Settings(), bins, weights, progress)
    if reduct is None:
        reduct = learner.reduct(learner.binned.training_sample(learner.weights))
    codes = learner.coarse(table, learner.binned.bins, table.attributes)
    kept = [name for name in table.columns if name in reduct]
    coarse = replace(table, columns={name: Column(codes[name]) for name in kept})
    worths = []
    for name in progress.track("Weighing attributes", table.columns, len(table.columns)):
        significance = coarse.significance(name) if name in kept else 0.0
        worths.append(
            Importance(name, name in kept, significance, _information(codes[name], table))
        )
    worths.sort(key=lambda worth: (not worth.in_reduct, -worth.significance, -worth.information))
    return Reduction(kept, worths, coarse)


def _information(codes: Array, table: KnowledgeTable) -> float:
    histogram = class_histogram(codes, int(codes.max()) + 1, table)
    whole = float(class_bits(histogram.sum(axis=0)))
    return float(whole - class_bits(histogram).sum()) / (whole or 1)
