"""What each attribute adds, on the coarse bins that the working reduct is chosen from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..progress import SILENT, Progress
from .columns import Column
from .discretize import Bins, class_bits, class_histogram
from .scales import scales_of
from .screening import choose_reduct, coarse_codes
from .settings import Settings
from .table import KnowledgeTable


@dataclass(frozen=True)
class Worth:
    attribute: str
    in_reduct: bool
    significance: float
    """The fall in γ without it."""
    information: float
    """The share of the class's entropy that it explains alone."""


@dataclass(frozen=True, eq=False)
class Reduction:
    reduct: list[str]
    worth: list[Worth]
    """The reduct's attributes first, and the most significant first among them."""
    coarse: KnowledgeTable
    """Without the attributes that tell nothing about the class."""


def reduce_attributes(
    table: KnowledgeTable,
    *,
    bins: Mapping[str, Bins],
    weights: Mapping[str, float],
    progress: Progress = SILENT,
) -> Reduction:
    scales = scales_of(table, bins, progress)
    binned = {name: scale.bins(table.columns[name]) for name, scale in scales.items()}
    codes = coarse_codes(table, scales, binned, bins, Settings.coarse_bins)
    chosen = choose_reduct(table, codes, weights, progress)
    coarse = replace(table, columns={name: Column(each) for name, each in codes.items()})
    worth = []
    for name in progress.track("Weighing attributes", table.columns, len(table.columns)):
        significance = information = 0.0
        if name in codes:
            histogram = class_histogram(codes[name], int(codes[name].max()) + 1, table)
            whole = float(class_bits(histogram.sum(axis=0)))
            information = (whole - class_bits(histogram).sum()) / (whole or 1)
            significance = coarse.significance(name)
        worth.append(Worth(name, name in chosen, significance, float(information)))
    worth.sort(key=lambda each: (not each.in_reduct, -each.significance, -each.information))
    return Reduction([name for name in table.columns if name in chosen], worth, coarse)
