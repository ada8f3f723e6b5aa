"""Counting rules on a table. A set of objects is a Python integer, with a bit for each."""

import functools
import operator
from collections.abc import Iterable

import numpy as np

from ..arrays import Array, look_up
from ..binning.cuts import bin_numbers
from ..column import Category, Column, spell
from ..rough.table import KnowledgeTable
from .rule import Condition, OneOf


class Objects:
    def __init__(self, table: KnowledgeTable) -> None:
        self._table, self._meeting = table, dict[Condition, int]()
        self.everything = (1 << int(table.counts.sum())) - 1
        outcomes = table.outcomes()
        self.of_class = [self.marked(outcomes == code) for code in range(len(table.classes))]
        self.totals = self.counts(self.everything)

    def marked(self, rows: Array) -> int:
        """The objects of the rows that are flagged."""
        flags = (
            rows if self.everything.bit_length() == len(rows) else rows.repeat(self._table.counts)
        )
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def meeting(self, conditions: Iterable[Condition]) -> int:
        return functools.reduce(operator.and_, map(self._one, conditions), self.everything)

    def counts(self, objects: int) -> tuple[int, ...]:
        """How many of them are in each class."""
        return tuple((objects & members).bit_count() for members in self.of_class)

    def _one(self, condition: Condition) -> int:
        if condition not in self._meeting:
            column = self._table.columns[condition.attribute]
            if isinstance(condition, OneOf):
                holds = _is_among(column, condition.values)
            else:
                cuts = [cut for cut in (condition.above, condition.at_most) if cut is not None]
                holds = bin_numbers(column, cuts) == (condition.above is not None)
            self._meeting[condition] = self.marked(holds)
        return self._meeting[condition]


def _is_among(column: Column, values: Iterable[Category]) -> Array:
    """Return which rows have one of the values. A table's own categories match only exactly."""
    coded = column if column.categories is not None else column.as_categories()
    wanted = set(map(spell, values))
    flags = [spell(category) in wanted for category in coded.categories or ()]
    return look_up(np.array([*flags, False]), coded.values)
