"""Which granule of a table a new row falls in."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..column import Column
from .rule import Scale


class GranuleIndex:
    def __init__(self, scales: Mapping[str, Scale], columns: Mapping[str, Column]) -> None:
        self._scales, self._known = scales, list[Array]()
        self.granules = self._walk(columns, learning=True)
        """Of the table's own rows."""

    def __call__(self, columns: Mapping[str, Column]) -> Array:
        """The number after the last granule, for a row that is like none of the table's."""
        return np.minimum(self._walk(columns, learning=False), len(self._known[-1]))

    def _walk(self, columns: Mapping[str, Column], *, learning: bool) -> Array:
        """Keys grow by an attribute at a time, and are numbered afresh before they overflow."""
        keys, span, stops = np.zeros(1, np.int64), 1, iter(self._known)
        sizes = [scale.size for scale in self._scales.values()]
        for (name, scale), following in zip(self._scales.items(), [*sizes[1:], 2**62], strict=True):
            keys, span = keys * scale.size + scale.bins(columns[name]), span * scale.size
            if span * following >= 2**62:
                if learning:
                    self._known.append(np.unique(keys))
                known = next(stops)
                places = np.searchsorted(known, keys)
                keys = np.where(known.take(places, mode="clip") == keys, places, len(known))
                span = len(known) + 1
        return keys
