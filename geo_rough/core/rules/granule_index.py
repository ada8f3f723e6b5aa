"""Which granule of a table a new row falls in."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..column import Column
from .rule import Scale

_KEY_LIMIT = 2**62
"""Keys stay below this, so that they fit in 64 bits."""


class GranuleIndex:
    """Finds the granule that a row's bins put it in, among those of a table.

    Attributes
    ----------
    granules : numpy.ndarray
        The granule of each of the table's own rows.
    """

    def __init__(self, scales: Mapping[str, Scale], columns: Mapping[str, Column]) -> None:
        self._scales = scales
        self._table_keys: list[Array] = []
        self.granules = self._numbered(columns, learning=True)

    def __call__(self, columns: Mapping[str, Column]) -> Array:
        """Return each row's granule. A row like none of the table's gets the next number."""
        granule_count = len(self._table_keys[-1])
        return np.minimum(self._numbered(columns, learning=False), granule_count)

    def _numbered(self, columns: Mapping[str, Column], *, learning: bool) -> Array:
        """Return a number for each row's bins. If `learning`, the rows are the table's.

        Keys grow by an attribute at a time. Before they could overflow, and at the end, each is
        replaced by its position among the table's keys.
        """
        keys = np.zeros(1, np.int64)
        key_count = 1
        stage = 0
        sizes = [scale.size for scale in self._scales.values()]
        next_sizes = [*sizes[1:], _KEY_LIMIT]
        for (name, scale), next_size in zip(self._scales.items(), next_sizes, strict=True):
            keys = keys * scale.size + scale.bins(columns[name])
            key_count *= scale.size
            if key_count * next_size < _KEY_LIMIT:
                continue
            if learning:
                self._table_keys.append(np.unique(keys))
            known = self._table_keys[stage]
            places = np.searchsorted(known, keys)
            keys = np.where(known.take(places, mode="clip") == keys, places, len(known))
            key_count = len(known) + 1
            stage += 1
        return keys
