"""The rows that rules are grown on: drawn from the table, and jittered.

A rule that holds only by a hair on the training rows fails on new ones. Among copies with a
little noise, it needs a margin.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....threads import map_large
from ...arrays import Array
from ...column import Column
from ...rough.table import KnowledgeTable
from ...rules.rule import NumericScale, Scale

_MAX_ROWS = 60_000
_MIN_PER_CLASS = 100
_FILLED_ROWS = 16_000
"""A smaller table is filled up towards this many rows with jittered copies."""
_MAX_COPIES = 4
_MAX_RARE_COPIES = 12
_MIN_ROWS_TO_JITTER = 100
_MIN_CUTS_TO_JITTER = 8
_ROWS_FOR_SPREAD = 2000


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


class Binned:
    """A table's columns as bins on their scales, from which samples are drawn.

    Attributes
    ----------
    table : KnowledgeTable
    scales : mapping of str to Scale
    jitter : float
        The noise for a sample's copies, in standard deviations. A very small table gets none.
    bins : dict of str to ndarray
        Each attribute's bin for each row.
    totals : ndarray
        The number of objects in each class.
    """

    def __init__(self, table: KnowledgeTable, scales: Mapping[str, Scale], jitter: float) -> None:
        self.table = table
        self.scales = scales
        self.jitter = jitter if table.counts.sum() >= _MIN_ROWS_TO_JITTER else 0.0

        def bins_of(name: str) -> Array:
            return scales[name].bins(table.columns[name])

        names = list(scales)
        self.bins = dict(zip(names, map_large(bins_of, names, len(table)), strict=True))
        totals = np.bincount(table.outcomes(), table.counts, len(table.classes))
        self.totals = totals.astype(np.int64)

    def class_weights(self, power: float) -> Array:
        """Return a weight for an object of each class, with a mean of 1 over the objects.

        At a power of 0 all objects weigh the same, and at 1 all classes do.
        """
        weights = np.maximum(self.totals, 1) ** -float(power)
        return np.asarray(weights * self.totals.sum() / (weights @ self.totals))

    def training_sample(self, weights: Array) -> Sample:
        """Return some of a large table, or several copies of a small one, by the class weights."""
        # RandomState's stream is frozen, so every NumPy gives the same model.
        generator = np.random.RandomState(0)
        objects = generator.permutation(np.repeat(np.arange(len(self.table)), self.table.counts))
        classes = self.table.outcomes()[objects]
        originals = []
        copies = []
        for code, size in enumerate(self._class_sample_sizes(weights).tolist()):
            own = objects[classes == code]
            originals.append(own[:size])
            copies.append(np.resize(own, max(size - len(own), 0)))
        true_rows = generator.permutation(np.concatenate(originals))
        copied_rows = generator.permutation(np.concatenate(copies))
        return self._sample(np.concatenate([true_rows, copied_rows]), len(true_rows), seed=0)

    def _class_sample_sizes(self, weights: Array) -> Array:
        total = int(self.totals.sum())
        copies = 1
        if self.jitter and any(_can_jitter(scale) for scale in self.scales.values()):
            copies = np.clip(round(_FILLED_ROWS / total), 1, _MAX_COPIES)
        shares = np.minimum(weights * min(copies, _MAX_ROWS / total), _MAX_RARE_COPIES)
        sizes = np.rint(shares * self.totals).astype(np.int64)
        return np.asarray(np.maximum(sizes, np.minimum(self.totals, _MIN_PER_CLASS)))

    def bootstrap_sample(self, row_weights: Array, size: int, seed: int) -> Sample:
        """Return rows drawn with replacement, by their weights, and all jittered."""
        chances = row_weights * self.table.counts
        generator = np.random.RandomState(seed)
        rows = generator.choice(len(chances), min(size, _MAX_ROWS), p=chances / chances.sum())
        return self._sample(rows, true_count=0, seed=seed)

    def _sample(self, rows: Array, true_count: int, seed: int) -> Sample:
        bins = {name: codes[rows] for name, codes in self.bins.items()}
        for name, scale in self.scales.items():
            if self.jitter and true_count < len(rows) and _can_jitter(scale):
                # The bins are the seed, so that twin attributes stay twins.
                generator = np.random.RandomState(zlib.crc32(bins[name].tobytes(), seed))
                values = self.table.columns[name].take(rows[true_count:]).floats().astype(float)
                noise = self.jitter * _spread(values) * generator.standard_normal(len(values))
                bins[name][true_count:] = scale.bins(Column(values + noise))
        return Sample(rows, bins, true_count)


def _can_jitter(scale: Scale) -> bool:
    return isinstance(scale, NumericScale) and len(scale.cuts) >= _MIN_CUTS_TO_JITTER


def _spread(values: Array) -> float:
    """Return a standard deviation that a few outliers cannot inflate."""
    finite = values[np.isfinite(values)][:_ROWS_FOR_SPREAD]
    if not len(finite):
        return 0.0
    low, high = np.quantile(finite, [0.01, 0.99])
    return float(finite.clip(low, high).std())
