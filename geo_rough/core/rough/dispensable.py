"""Which attributes are dispensable at β = 0: those whose loss keeps the positive region.

Both searches here halve the list of attributes, so that the tests share their partitions. That
takes k log k splits rather than k². The search for the core splits keys, which is quickest where
many rows stay in conflict. Dropping in turn numbers the granules and discards the pure ones, which
is quickest where most attributes go.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, dense_codes
from .granules import Keys, determines, granules, impure


def determined_outcomes(columns: Sequence[Array], decision: Array) -> Array:
    """Return the decision, with one more class for the rows that all attributes leave in doubt.

    A subset of the attributes keeps the positive region exactly when it determines these outcomes.
    """
    keys = Keys.of(columns, len(decision))
    boundary_class = int(decision.max(initial=0)) + 1
    outcomes = decision.astype(np.min_scalar_type(-boundary_class - 1))
    if not determines(keys, decision):
        _, granule = dense_codes(keys.values)
        outcomes[impure(granule, outcomes)] = boundary_class
    return outcomes


def core_columns(columns: Sequence[Array], outcomes: Array) -> list[int]:
    """Return the core: the columns without which the others do not determine the outcomes."""

    def core_among(tested: list[int], others: Keys) -> list[int]:
        if len(tested) == 1:
            return [] if determines(others, outcomes) else tested
        early, late = _halves(tested)
        early_core = core_among(early, others.split(columns[index] for index in late))
        late_core = core_among(late, others.split(columns[index] for index in early))
        return early_core + late_core

    if not columns:
        return []
    return core_among(list(range(len(columns))), Keys.of([], len(outcomes)))


def drop_in_turn(columns: Sequence[Array], outcomes: Array, order: list[int]) -> list[int]:
    """Return the reduct that is left when each column goes, in this order, if it is dispensable.

    This is the reduct of Wang and Bian (2004). The columns in `order` must determine the outcomes.
    """
    return _indispensable(columns, order, np.zeros(len(outcomes), np.intp), outcomes)


def _indispensable(
    columns: Sequence[Array], order: list[int], granule: Array, outcomes: Array
) -> list[int]:
    """Drop columns in turn, given the granules of the columns that stay meanwhile."""
    mixed = np.flatnonzero(impure(granule, outcomes))
    if not len(mixed):
        return []
    if len(order) == 1:
        return order
    if len(mixed) < len(granule) / 2:
        columns = [codes[mixed] if index in order else codes for index, codes in enumerate(columns)]
        granule = granule[mixed]
        outcomes = outcomes[mixed]

    def split_by(others: list[int]) -> Array:
        return granules([granule, *(columns[index] for index in others)], len(granule))

    early, late = _halves(order)
    early_kept = _indispensable(columns, early, split_by(late), outcomes)
    late_kept = _indispensable(columns, late, split_by(early_kept), outcomes)
    return early_kept + late_kept


def _halves(positions: list[int]) -> tuple[list[int], list[int]]:
    middle = len(positions) // 2
    return positions[:middle], positions[middle:]
