"""Which rows are held out in turn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...rough.table import KnowledgeTable

NO_FOLD = -1
"""The fold of a row that is never held out."""


@dataclass(frozen=True, eq=False)
class Holdout:
    """A table's rows in folds.

    Attributes
    ----------
    fold : ndarray
        Each row's fold, or `NO_FOLD`.
    table_of : callable
        Gives the table of all the rows as it is when one fold's labels are not known.
    polygons : int
        The number of training polygons whose cells the rows are, or 0.
    """

    fold: Array
    table_of: Callable[[int], KnowledgeTable]
    polygons: int = 0

    @property
    def count(self) -> int:
        """The number of folds."""
        return int(self.fold.max()) + 1


def dealt_by_class(outcomes: Array, count: int) -> Array:
    """Return a fold for each row, dealt in turn, class by class. The rows are in random order."""
    folds = np.empty(len(outcomes), int)
    folds[np.argsort(outcomes, kind="stable")] = np.arange(len(outcomes)) % count
    return folds
