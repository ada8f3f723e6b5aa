"""The rows that rules are grown on: drawn from the table, and shaken.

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

_MAX_ROWS, _LEAST_PER_CLASS = 60_000, 100
_FILLED_ROWS, _MAX_COPIES, _MAX_RARE_COPIES = 16_000, 4, 12
_ROWS_TO_SHAKE, _CUTS_TO_SHAKE = 100, 8


@dataclass(frozen=True, eq=False)
class Sample:
    """In random order, with the rows that are not shaken first."""

    rows: Array
    """Positions in the table."""
    bins: dict[str, Array]
    unshaken: int


class Binned:
    """A table's columns on their scales."""

    def __init__(self, table: KnowledgeTable, scales: Mapping[str, Scale], shake: float) -> None:
        self.table, self.scales = table, scales
        self.shake = shake * (table.counts.sum() >= _ROWS_TO_SHAKE)
        found = map_large(
            lambda name: scales[name].bins(table.columns[name]), [*scales], len(table)
        )
        self.bins = dict(zip(scales, found, strict=True))
        self.totals = np.bincount(table.outcomes(), table.counts, len(table.classes)).astype(
            np.int64
        )

    def class_weights(self, balance: float) -> Array:
        """With a mean of 1 over the objects. At a balance of 1, all classes weigh the same."""
        weights = np.maximum(self.totals, 1) ** -float(balance)
        return np.asarray(weights * self.totals.sum() / (weights @ self.totals))

    def studied(self, weights: Array) -> Sample:
        """Some of a large table, or several copies of a small one, in the classes' weights."""
        # RandomState's stream is frozen, so every NumPy gives the same model.
        seeded, total = np.random.RandomState(0), int(self.totals.sum())
        objects = seeded.permutation(np.repeat(np.arange(len(self.table)), self.table.counts))
        shakes = self.shake and any(map(_can_shake, self.scales.values()))
        copies = np.clip(round(_FILLED_ROWS / total), 1, _MAX_COPIES) if shakes else 1
        shares = np.minimum(weights * min(copies, _MAX_ROWS / total), _MAX_RARE_COPIES)
        least = np.minimum(self.totals, _LEAST_PER_CLASS)
        wanted = np.maximum(np.rint(shares * self.totals).astype(np.int64), least)
        classes, first, more = self.table.outcomes()[objects], [], []
        for code, count in enumerate(wanted.tolist()):
            own = objects[classes == code]
            first.append(own[:count])
            more.append(np.resize(own, max(count - len(own), 0)))
        parts = [seeded.permutation(np.concatenate(each)) for each in (first, more)]
        return self._sample(np.concatenate(parts), len(parts[0]), 0)

    def drawn(self, chances: Array, size: int, seed: int) -> Sample:
        """With replacement, and all shaken."""
        chances, seeded = chances * self.table.counts, np.random.RandomState(seed)
        rows = seeded.choice(len(chances), min(size, _MAX_ROWS), p=chances / chances.sum())
        return self._sample(rows, 0, seed)

    def _sample(self, rows: Array, unshaken: int, seed: int) -> Sample:
        bins = {name: codes[rows] for name, codes in self.bins.items()}
        for name, scale in self.scales.items():
            if self.shake and unshaken < len(rows) and _can_shake(scale):
                # The bins are the seed, so that twin attributes stay twins.
                seeded = np.random.RandomState(zlib.crc32(bins[name].tobytes(), seed))
                values = self.table.columns[name].take(rows[unshaken:]).floats().astype(float)
                noise = self.shake * _spread(values) * seeded.standard_normal(len(values))
                bins[name][unshaken:] = scale.bins(Column(values + noise))
        return Sample(rows, bins, unshaken)


def _can_shake(scale: Scale) -> bool:
    return isinstance(scale, NumericScale) and len(scale.cuts) >= _CUTS_TO_SHAKE


def _spread(values: Array) -> float:
    finite = values[np.isfinite(values)][:2000]
    return float(finite.clip(*np.quantile(finite, [0.01, 0.99])).std()) if len(finite) else 0.0
