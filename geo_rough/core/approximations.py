"""Ziarko's variable-precision approximations. β is the admissible error; β = 0 is Pawlak's."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..errors import InputError
from .columns import Array
from .granules import first_rows, refine


def check_beta(beta: float, *, allow_limit: bool = False) -> None:
    if not (0 <= beta < 0.5 or (allow_limit and beta == 0.5)):
        raise InputError(f"beta is the admissible error: use 0 <= beta < 0.5, not {beta}")


def _beyond_beta(errors: Array, sizes: Array, beta: float) -> Array:
    """Positive where errors / sizes > β, 0 where equal. Whole numbers keep the edge exact."""
    check_beta(beta, allow_limit=True)
    ratio = Fraction(beta).limit_denominator(10**6)
    return errors.astype(np.int64) * ratio.denominator - sizes.astype(np.int64) * ratio.numerator


def lower(inside: Array, sizes: Array, beta: float) -> Array:
    """The granules whose error, 1 - inside / size, is at most β (below it, at the limit 0.5)."""
    excess = _beyond_beta(sizes - inside, sizes, beta)
    return excess < 0 if beta == 0.5 else excess <= 0


def upper(inside: Array, sizes: Array, beta: float) -> Array:
    """The granules whose error is below 1 - β: those not in the complement's lower set."""
    return ~lower(sizes - inside, sizes, beta)


def positive_region(granule: Array, decision: Array, counts: Array, beta: float) -> Array:
    """Whether each row is in the lower approximation of some class."""
    part = refine(granule, decision)
    owner = granule[first_rows(part)]
    sizes = np.bincount(granule, counts)
    positive = np.zeros(len(sizes), bool)
    positive[owner[lower(np.bincount(part, counts), sizes[owner], beta)]] = True
    return np.asarray(positive[granule])


@dataclass(frozen=True, eq=False)
class Approximation:
    """A set of rows seen through granules. Regions are arrays of row positions, from 0."""

    lower: Array
    upper: Array
    boundary: Array
    negative: Array
    membership: Array
    """Rough membership of each row: the share of its granule that is in the set."""
    accuracy: float | None
    """|lower| / |upper|, or None where the upper approximation is empty."""


def approximate(granule: Array, members: Array, counts: Array, beta: float) -> Approximation:
    sizes, inside = np.bincount(granule, counts), np.bincount(granule, counts * members)
    surely, possibly = lower(inside, sizes, beta)[granule], upper(inside, sizes, beta)[granule]
    return Approximation(
        lower=np.flatnonzero(surely),
        upper=np.flatnonzero(possibly),
        boundary=np.flatnonzero(possibly & ~surely),
        negative=np.flatnonzero(~possibly),
        membership=(inside / sizes)[granule],
        accuracy=float(counts[surely].sum() / counts[possibly].sum()) if possibly.any() else None,
    )
