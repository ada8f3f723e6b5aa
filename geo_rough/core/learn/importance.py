"""What each attribute adds, on the coarse bins that the working reduct is chosen from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...progress import SILENT, Progress
from ..binning.methods import Bins, class_bits, class_histogram
from ..column import Column
from ..rough.table import KnowledgeTable
from .covering.learner import Learner
from .settings import Settings


@dataclass(frozen=True)
class Worth:
    attribute: str
    in_reduct: bool
    significance: float
    """The fall in the reduct's γ without it."""
    information: float
    """The share of the class's entropy that it explains alone."""


@dataclass(frozen=True, eq=False)
class Reduction:
    reduct: list[str]
    worth: list[Worth]
    """The reduct's attributes first, and the most significant first among them."""
    coarse: KnowledgeTable
    """The reduct's attributes, on coarse bins."""


def reduce_attributes(
    table: KnowledgeTable,
    *,
    bins: Mapping[str, Bins],
    weights: Mapping[str, float],
    reduct: Sequence[str] | None = None,
    progress: Progress = SILENT,
) -> Reduction:
    """Of a model's `reduct`, or else of the one that learning would use."""
    learner = Learner.of(table, Settings(), bins, weights, progress)
    if reduct is None:
        reduct = learner.reduct(learner.binned.studied(learner.weights))
    codes = replace(learner, telling=table.attributes).coarse(table, learner.binned.bins)
    kept = [name for name in table.columns if name in reduct]
    coarse, worth = replace(table, columns={name: Column(codes[name]) for name in kept}), []
    for name in progress.track("Weighing attributes", table.columns, len(table.columns)):
        histogram = class_histogram(codes[name], int(codes[name].max()) + 1, table)
        whole = float(class_bits(histogram.sum(axis=0)))
        information = float(whole - class_bits(histogram).sum()) / (whole or 1)
        significance = coarse.significance(name) if name in kept else 0.0
        worth.append(Worth(name, name in kept, significance, information))
    worth.sort(key=lambda each: (not each.in_reduct, -each.significance, -each.information))
    return Reduction(kept, worth, coarse)
