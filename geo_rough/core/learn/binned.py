"""What is to be learned from, and the binned sample of it that rules are grown on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...progress import SILENT, Progress
from ..arrays import Array
from ..binning.cuts import candidate_cuts
from ..binning.methods import Bins
from ..binning.steps import step_cuts
from ..rough.table import KnowledgeTable
from ..rules.differences import column_of, difference_name
from ..rules.rule import Scale
from ..rules.scales import difference_scale, scales_of
from . import tuning
from .order import content_order
from .settings import Settings


@dataclass(frozen=True)
class Task:
    """All that learning is told, apart from the table.

    Attributes
    ----------
    settings : Settings
    bins : mapping of str to Bins
        The bins of attributes that are to get no other cuts.
    priors : mapping of str to float
        The attributes' prior weights, which are 1 by default.
    images : sequence of sequence of str
        The names of each image's bands. Other bands are known by their names.
    progress : Progress
    quantile_cuts : mapping of str to sequence of float
        Cuts that were found without the labels, so that all folds can share them.
    """

    settings: Settings = field(default_factory=Settings)
    bins: Mapping[str, Bins] = field(default_factory=dict)
    priors: Mapping[str, float] = field(default_factory=dict)
    images: Sequence[Sequence[str]] = ()
    progress: Progress = SILENT
    quantile_cuts: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def with_cuts_of(self, table: KnowledgeTable, objects: Array) -> "Task":
        """Return the task with the quantile cuts of a table's shuffled objects."""
        sample = table.take(objects[: tuning.MAX_ROWS])
        cuts = {
            name: candidate_cuts(column)
            for name, column in sample.columns.items()
            if column.categories is None and name not in self.bins
        }
        return replace(self, quantile_cuts=cuts)

    def quiet(self) -> "Task":
        """Return the task as a step of a larger stage, which shows no progress of its own."""
        return replace(self, progress=self.progress.quiet())


def class_totals(table: KnowledgeTable) -> Array:
    """Return the number of objects in each class."""
    return np.bincount(table.outcomes(), table.counts, len(table.classes)).astype(np.int64)


def class_weights(totals: Array, *, balance: bool) -> Array:
    """Return a weight for an object of each class, with a mean of 1 over the objects."""
    power = 1.0 if balance else float(tuning.CLASS_WEIGHT_POWER)
    weights = np.maximum(totals, 1) ** -power
    return np.asarray(weights * totals.sum() / (weights @ totals))


def usual_support(rows: int) -> int:
    """Return the fewest objects that a rule must be right about, in a table of so many."""
    return min(tuning.USUAL_SUPPORT, rows // tuning.ROWS_PER_SUPPORT + 1)


def shuffled_rows(table: KnowledgeTable, seed: int) -> Array:
    """Return a table's rows in a random order that their own order does not affect."""
    return _shuffled(content_order(table, seed), seed)


def shuffled_objects(table: KnowledgeTable, seed: int) -> Array:
    """Return a row for each object, in the order that `shuffled_rows` gives single ones."""
    order = content_order(table, seed)
    return _shuffled(np.repeat(order, table.counts[order]), seed)


def _shuffled(rows: Array, seed: int) -> Array:
    # Equal rows are side by side. RandomState's stream is frozen, so every NumPy parts them alike.
    return np.asarray(np.random.RandomState(seed).permutation(rows))


def one_row_each(table: KnowledgeTable, objects: Array) -> KnowledgeTable:
    """Return a table with a row for each of these objects."""
    return replace(table.take(objects), counts=np.ones(len(objects), np.int64))


def sampled(table: KnowledgeTable, objects: Array) -> tuple[KnowledgeTable, Array]:
    """Return a table of at most about `MAX_ROWS` shuffled objects, and each class's total."""
    classes = table.outcomes()[objects]
    totals = np.bincount(classes, minlength=len(table.classes))
    if len(objects) > tuning.MAX_ROWS:
        sizes = np.maximum(totals * (tuning.MAX_ROWS / len(objects)), tuning.MIN_ROWS_PER_CLASS)
        kept = [np.flatnonzero(classes == code)[: int(size)] for code, size in enumerate(sizes)]
        objects = np.random.RandomState(0).permutation(objects[np.sort(np.concatenate(kept))])
    return one_row_each(table, objects), totals


class Binned:
    """A sample of a table's objects in random order, as bins on each attribute's scale.

    Attributes
    ----------
    table : KnowledgeTable
        The sample.
    totals : ndarray
        The number of objects in each class, among all that were sampled from.
    outcomes : ndarray
        Each row's class.
    stands_for : ndarray
        For each class, how many objects one of its rows stands for.
    scales : dict of str to Scale
    bins : dict of str to ndarray
        Each attribute's bin for each row.
    """

    def __init__(self, table: KnowledgeTable, objects: Array, task: Task) -> None:
        self.table, self.totals = sampled(table, objects)
        self.outcomes = self.table.outcomes()
        self.stands_for = self.totals / np.maximum(class_totals(self.table), 1)
        cuts = {name: own for name, own in task.quantile_cuts.items() if name in table.columns}
        if len(cuts) <= tuning.FEW_ATTRIBUTES:
            for name, own in cuts.items():
                cuts[name] = (*own, *step_cuts(self.table.columns[name], self.outcomes))
        self.scales = scales_of(self.table, task.bins, task.progress, cuts)
        self.bins = bins_on(self.table, self.scales)

    def __len__(self) -> int:
        return len(self.outcomes)

    def add_difference(self, first: str, second: str) -> str:
        """Add the normalized difference of two attributes, and return its name."""
        name = difference_name(first, second)
        self.scales[name] = difference_scale(self.table, first, second)
        self.bins |= bins_on(self.table, {name: self.scales[name]})
        return name

    def inputs(self, name: str) -> tuple[str, ...]:
        """Return the attributes that one is made of: a difference's two, or else itself."""
        return self.scales[name].pair or (name,)


def bins_on(table: KnowledgeTable, scales: Mapping[str, Scale]) -> dict[str, Array]:
    """Return the bin of each of a table's rows on each scale."""
    return {
        name: scale.bins(column_of(name, scale.pair, table.columns))
        for name, scale in scales.items()
    }
