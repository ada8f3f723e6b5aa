"""Ziarko's variable-precision approximations. β is the admissible error; β = 0 is Pawlak's."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...errors import InputError
from ..arrays import Array

# By whether the lower approximation is empty, and whether the upper is everything.
_UNDEFINABLE = {
    (False, False): "roughly definable",
    (True, False): "internally undefinable",
    (False, True): "externally undefinable",
    (True, True): "totally undefinable",
}


def check_beta(beta: float, *, allow_limit: bool = False) -> None:
    if not (0 <= beta < 0.5 or (allow_limit and beta == 0.5)):
        raise InputError(f"beta is the admissible error: use 0 <= beta < 0.5, not {beta}")


def _beyond_beta(errors: Array, sizes: Array, beta: float) -> Array:
    """Positive where errors / sizes > β, 0 where equal. Whole numbers keep the edge exact."""
    check_beta(beta, allow_limit=True)
    ratio = Fraction(beta).limit_denominator(10**9 if sizes.max(initial=0) < 2**32 else 10**6)
    return errors.astype(np.int64) * ratio.denominator - sizes.astype(np.int64) * ratio.numerator


def lower(inside: Array, sizes: Array, beta: float) -> Array:
    """The granules whose error, 1 - inside / size, is at most β (below it, at the limit 0.5)."""
    excess = _beyond_beta(sizes - inside, sizes, beta)
    return excess < 0 if beta == 0.5 else excess <= 0


def upper(inside: Array, sizes: Array, beta: float) -> Array:
    """The granules whose error is below 1 - β: those not in the complement's lower set."""
    return ~lower(sizes - inside, sizes, beta)


def relative_error(part: Collection[Hashable], whole: Collection[Hashable]) -> Fraction:
    """c(X, Y): the share of X that lies outside Y, and 0 for an empty X.

    >>> relative_error({1, 2, 5}, {1, 2, 3, 8})
    Fraction(1, 3)
    """
    return Fraction(len(set(part) - set(whole)), len(set(part)) or 1)


def majority_included(part: Collection[Hashable], whole: Collection[Hashable], beta: float) -> bool:
    """Whether X lies in Y with an error of at most β."""
    error = relative_error(part, whole)
    sizes = np.array([error.denominator])
    return bool(lower(sizes - error.numerator, sizes, beta)[0])


def dependency_curve(sizes: Array, tops: Array) -> list[tuple[Fraction, float]]:
    """Each β at which γ steps up, from 0, and γ from there on. `tops` are the largest classes."""
    rising = 2 * tops > sizes
    errors, kept = (sizes - tops)[rising], sizes[rising]
    common = np.gcd(errors, kept)
    ratios, which = np.unique([errors // common, kept // common], axis=1, return_inverse=True)
    gains = np.bincount(which.ravel(), kept).tolist()
    steps = {Fraction(0): 0.0} | dict(zip(map(Fraction, *ratios.tolist()), gains, strict=True))
    totals = np.cumsum([steps[beta] for beta in sorted(steps)]) / sizes.sum()
    return list(zip(sorted(steps), totals.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Approximation:
    """A set of rows seen through granules. Regions are arrays of row positions, from 0."""

    lower: Array
    upper: Array
    boundary: Array
    negative: Array
    absolute_boundary: Array
    """The granules that split evenly, which are boundary at every β."""
    membership: Array
    """Rough membership of each row: the share of its granule that is in the set."""
    accuracy: float | None
    """|lower| / |upper|, or None where the upper approximation is empty."""
    quality: float | None
    """|lower| / |set|, or None for the empty set."""
    kind: str
    """`definable`, or one of Pawlak's four kinds of undefinable set."""
    threshold: Fraction | None
    """The least β at which the boundary is empty. None where the set is absolutely rough."""


def approximate(granule: Array, members: Array, counts: Array, beta: float) -> Approximation:
    sizes, inside = np.bincount(granule, counts), np.bincount(granule, counts * members)
    surely, possibly = lower(inside, sizes, beta)[granule], upper(inside, sizes, beta)[granule]
    minority, sure = np.minimum(inside, sizes - inside), counts[surely].sum()
    worst = int((minority / sizes).argmax())
    threshold = Fraction(int(minority[worst]), int(sizes[worst]))
    definable = (surely == possibly).all()
    return Approximation(
        lower=np.flatnonzero(surely),
        upper=np.flatnonzero(possibly),
        boundary=np.flatnonzero(possibly & ~surely),
        negative=np.flatnonzero(~possibly),
        absolute_boundary=np.flatnonzero((2 * inside == sizes)[granule]),
        membership=(inside / sizes)[granule],
        accuracy=float(sure / counts[possibly].sum()) if possibly.any() else None,
        quality=float(sure / inside.sum()) if inside.any() else None,
        kind="definable" if definable else _UNDEFINABLE[not surely.any(), bool(possibly.all())],
        threshold=None if 2 * threshold == 1 else threshold,
    )
