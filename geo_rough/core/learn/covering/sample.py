"""The rows that rules are grown on: drawn from the table, and jittered.

A rule that holds only by a hair on the training rows fails on new ones. Among copies with a
little noise, it needs a margin.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...column import Column
from ...rough.table import KnowledgeTable
from ...rules.differences import column_of
from ...rules.rule import NumericScale, Scale
from .. import tuning
from ..binned import bins_on, class_totals, class_weights
from ..settings import Settings


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of a table in random order, with the true rows before the jittered ones.

    Attributes
    ----------
    rows : ndarray
        Positions in the table.
    bins : dict of str to ndarray
        Each attribute's bin for each of those rows.
    true_count : int
        The number of rows at the start that are not jittered.
    """

    rows: Array
    bins: dict[str, Array]
    true_count: int


class BinnedTable:
    """A whole table's columns as bins on some scales. It has a row for each object, shuffled.

    Attributes
    ----------
    table : KnowledgeTable
    scales : mapping of str to Scale
    bins : dict of str to ndarray
        Each attribute's bin for each row.
    totals : ndarray
        The number of rows in each class.
    weights : ndarray
        The weight of a row of each class.
    """

    def __init__(
        self, table: KnowledgeTable, scales: Mapping[str, Scale], settings: Settings
    ) -> None:
        self.table = table
        self.scales = scales
        self.bins = bins_on(table, scales)
        self.totals = class_totals(table)
        self.weights = class_weights(self.totals, balance=settings.balance)
        self._generator = np.random.RandomState(settings.seed)
        has_rows_to_jitter = tuning.JITTER and len(table) >= tuning.MIN_ROWS_TO_JITTER
        self._jittered = [name for name in scales if has_rows_to_jitter and _is_fine(scales[name])]

    def training_sample(self) -> Sample:
        """Return some of a large table, or several copies of a small one, by the class weights."""
        originals = []
        copies = []
        for code, size in enumerate(self._class_sample_sizes().tolist()):
            own = np.flatnonzero(self.table.outcomes() == code)
            originals.append(own[:size])
            copies.append(np.resize(own, max(size - len(own), 0)))
        true_rows = self._generator.permutation(np.concatenate(originals))
        copied_rows = self._generator.permutation(np.concatenate(copies))
        rows = np.concatenate([true_rows, copied_rows])
        bins = {name: codes[rows] for name, codes in self.bins.items()}
        copied = self.table.take(copied_rows)
        for name in self._jittered if len(copied) else []:
            scale = self.scales[name]
            values = column_of(name, scale.pair, copied.columns).floats().astype(float)
            noise = tuning.JITTER * _spread(values) * self._generator.standard_normal(len(values))
            bins[name][len(true_rows) :] = scale.bins(Column(values + noise))
        return Sample(rows, bins, len(true_rows))

    def _class_sample_sizes(self) -> Array:
        total = len(self.table)
        copies = 1
        if self._jittered:
            copies = np.clip(round(tuning.FILLED_ROWS / total), 1, tuning.MAX_COPIES)
        share = min(copies, tuning.COVERING_ROWS / total)
        shares = np.minimum(self.weights * share, tuning.MAX_RARE_COPIES)
        sizes = np.rint(shares * self.totals).astype(np.int64)
        return np.asarray(np.maximum(sizes, np.minimum(self.totals, tuning.MIN_ROWS_PER_CLASS)))


def _is_fine(scale: Scale) -> bool:
    return isinstance(scale, NumericScale) and len(scale.cuts) >= tuning.MIN_CUTS_TO_JITTER


def _spread(values: Array) -> float:
    """Return a standard deviation that a few outliers cannot inflate."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return 0.0
    low, high = np.quantile(finite, [0.01, 0.99])
    return float(finite.clip(low, high).std())
