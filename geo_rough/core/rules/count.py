"""Counting rules on a table. A set of objects is a Python integer, with a bit for each."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array, look_up
from ..binning.cuts import bin_numbers
from ..column import Category, Column, spell
from ..rough.table import KnowledgeTable
from .rule import Condition, OneOf


class Objects:
    """A table's objects, as sets. A row that has a count of 3 is three objects.

    Attributes
    ----------
    everything : int
        The set of all objects.
    of_class : list of int
        The set of each class's objects.
    totals : tuple of int
        The number of each class's objects.
    """

    def __init__(self, table: KnowledgeTable) -> None:
        self._table = table
        self._by_condition: dict[Condition, int] = {}
        self.everything = (1 << int(table.counts.sum())) - 1
        outcomes = table.outcomes()
        self.of_class = [self.marked(outcomes == code) for code in range(len(table.classes))]
        self.totals = self.counts(self.everything)

    def marked(self, rows: Array) -> int:
        """Return the objects of the rows that are flagged."""
        one_object_a_row = self.everything.bit_length() == len(rows)
        flags = rows if one_object_a_row else rows.repeat(self._table.counts)
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def meeting(self, conditions: Iterable[Condition]) -> int:
        """Return the objects that meet all the conditions."""
        objects = self.everything
        for condition in conditions:
            if condition not in self._by_condition:
                self._by_condition[condition] = self.marked(self._rows_meeting(condition))
            objects &= self._by_condition[condition]
        return objects

    def counts(self, objects: int) -> tuple[int, ...]:
        """Return how many of the objects are in each class."""
        return tuple((objects & members).bit_count() for members in self.of_class)

    def _rows_meeting(self, condition: Condition) -> Array:
        column = self._table.columns[condition.attribute]
        if isinstance(condition, OneOf):
            return _is_among(column, condition.values)
        cuts = [cut for cut in (condition.above, condition.at_most) if cut is not None]
        inner_bin = 0 if condition.above is None else 1
        return np.asarray(bin_numbers(column, cuts) == inner_bin)


def _is_among(column: Column, values: Iterable[Category]) -> Array:
    """Return which rows have one of the values. A table's own categories match only exactly."""
    coded = column if column.categories is not None else column.as_categories()
    spellings = set(map(spell, values))
    flags = [spell(category) in spellings for category in coded.categories or ()]
    # A missing value has the code -1, which takes the last entry.
    return look_up(np.array([*flags, False]), coded.values)
