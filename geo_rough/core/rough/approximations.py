"""Lower and upper approximations, with variable precision.

β is the admissible error of Ziarko (1993). With β = 0 the definitions are Pawlak's (1982).

References
----------
Pawlak, Z. (1982). Rough sets. International Journal of Computer and Information Sciences 11.

Ziarko, W. (1993). Variable precision rough set model. Journal of Computer and System Sciences 46.
"""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...errors import InputError
from ..arrays import Array

_LIMIT_BETA = 0.5
"""Ziarko's limit, at which any strict majority is enough."""


def check_beta(beta: float, *, allow_limit: bool = False) -> None:
    """Raise an InputError unless 0 <= β < 0.5, or β is 0.5 and the limit is allowed."""
    if allow_limit and beta == _LIMIT_BETA:
        return
    if not 0 <= beta < _LIMIT_BETA:
        raise InputError(f"beta is the admissible error: use 0 <= beta < 0.5, not {beta}")


def _excess_error(errors: Array, sizes: Array, beta: float) -> Array:
    """Return numbers with the sign of errors / sizes - β. Whole numbers keep the edge exact."""
    check_beta(beta, allow_limit=True)
    max_denominator = 10**9 if sizes.max(initial=0) < 2**32 else 10**6
    ratio = Fraction(beta).limit_denominator(max_denominator)
    return errors.astype(np.int64) * ratio.denominator - sizes.astype(np.int64) * ratio.numerator


def lower(inside: Array, sizes: Array, beta: float) -> Array:
    """Return which granules are in the β-lower approximation of a set X (Ziarko 1993).

    They are the granules E whose error c(E, X) = 1 - |E ∩ X| / |E| is at most β. At the limit
    β = 0.5 it must be below β.

    Parameters
    ----------
    inside : ndarray
        |E ∩ X| for each granule.
    sizes : ndarray
        |E| for each granule.
    beta : float
        The admissible error.
    """
    excess = _excess_error(sizes - inside, sizes, beta)
    return excess < 0 if beta == _LIMIT_BETA else excess <= 0


def upper(inside: Array, sizes: Array, beta: float) -> Array:
    """Return which granules are in the β-upper approximation of a set X (Ziarko 1993).

    They are the granules whose error is below 1 - β, which are those outside the lower
    approximation of X's complement. The parameters are those of `lower`.
    """
    return ~lower(sizes - inside, sizes, beta)


def relative_error(part: Collection[Hashable], whole: Collection[Hashable]) -> Fraction:
    """Return the share of one set that lies outside another.

    This is the relative classification error of Ziarko (1993): ``c(X, Y) = 1 - |X ∩ Y| / |X|``.

    Parameters
    ----------
    part, whole : collection
        The sets X and Y. A repeated element counts once.

    Returns
    -------
    fractions.Fraction
        The exact error, from 0 to 1. It is 0 where X is empty.

    Examples
    --------
    >>> import geo_rough as gr
    >>> gr.relative_error({1, 2, 5}, {1, 2, 3, 8})
    Fraction(1, 3)
    >>> gr.relative_error(set(), {1})
    Fraction(0, 1)
    """
    elements = set(part)
    if not elements:
        return Fraction(0)
    return Fraction(len(elements - set(whole)), len(elements))


def majority_included(part: Collection[Hashable], whole: Collection[Hashable], beta: float) -> bool:
    """Return whether one set lies in another, but for an admissible error.

    This is the majority inclusion of Ziarko (1993): c(X, Y) <= β, where c is `relative_error`.

    Parameters
    ----------
    part, whole : collection
        The sets X and Y.
    beta : float
        The admissible error, from 0 to 0.5. At 0 this is plain inclusion. At 0.5, more than half
        of X must lie in Y.

    Returns
    -------
    bool

    Examples
    --------
    >>> import geo_rough as gr
    >>> gr.majority_included({1, 2, 3, 4}, {1, 2, 3}, beta=0.25)
    True
    >>> gr.majority_included({1, 2, 3, 4}, {1, 2, 3}, beta=0.2)
    False
    """
    error = relative_error(part, whole)
    sizes = np.array([error.denominator])
    return bool(lower(sizes - error.numerator, sizes, beta)[0])


def dependency_curve(sizes: Array, majorities: Array) -> list[tuple[Fraction, float]]:
    """Return each β at which the dependency γ steps up, from 0, and γ from there on.

    Parameters
    ----------
    sizes, majorities : ndarray
        The number of objects in each granule, and in its largest class.
    """
    # A granule joins the positive region when β reaches its error, which must be below a half.
    joins = 2 * majorities > sizes
    errors = (sizes - majorities)[joins]
    joining = sizes[joins]
    divisors = np.gcd(errors, joining)
    lowest_terms = [errors // divisors, joining // divisors]
    ratios, ratio_of_granule = np.unique(lowest_terms, axis=1, return_inverse=True)
    objects_by_ratio = np.bincount(ratio_of_granule.ravel(), joining).tolist()

    steps = {Fraction(0): 0.0}
    for (error, size), objects in zip(ratios.T.tolist(), objects_by_ratio, strict=True):
        steps[Fraction(error, size)] = objects
    betas = sorted(steps)
    dependencies = np.cumsum([steps[beta] for beta in betas]) / sizes.sum()
    return list(zip(betas, dependencies.tolist(), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Approximation:
    """A set of rows as the granules show it. `KnowledgeTable.approximate` returns one.

    Each region is an array of row positions, from 0. The error of a granule is the share of its
    objects that lie outside the set (Ziarko 1993).

    Attributes
    ----------
    lower : ndarray
        The lower approximation, or positive region: the granules with an error of at most β.
    upper : ndarray
        The upper approximation: the granules with an error below 1 - β.
    boundary : ndarray
        The rows of the upper approximation that are not in the lower one.
    negative : ndarray
        The rows outside the upper approximation.
    absolute_boundary : ndarray
        The granules that split evenly, which are boundary at every β.
    membership : ndarray
        The rough membership of each row: the share of its granule that is in the set.
    accuracy : float or None
        The objects of the lower approximation over those of the upper, unless that is empty.
    quality : float or None
        The objects of the lower approximation over those of the set, unless that is empty.
    kind : str
        "definable" where there is no boundary. Otherwise it is one of Pawlak's four kinds:
        "internally undefinable" if the lower approximation is empty, "externally undefinable" if
        the upper is everything, "totally undefinable" if both, and else "roughly definable".
    threshold : fractions.Fraction or None
        The least β at which the boundary is empty, or None where the set is absolutely rough.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas as pd
    >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
    >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
    >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
    >>> field = table.approximate("field")
    >>> field
    Approximation(internally undefinable: lower=[], boundary=[1, 2, 3], negative=[0], accuracy=0)
    >>> field.threshold
    Fraction(1, 3)
    """

    lower: Array
    upper: Array
    boundary: Array
    negative: Array
    absolute_boundary: Array
    membership: Array
    accuracy: float | None
    quality: float | None
    kind: str
    threshold: Fraction | None

    def __repr__(self) -> str:
        return (
            f"Approximation({self.kind}: lower={show_region(self.lower)}, "
            f"boundary={show_region(self.boundary)}, negative={show_region(self.negative)}, "
            f"accuracy={show_share(self.accuracy)})"
        )


def show_region(rows: Array, max_listed: int = 6) -> str:
    """Return a few row positions as a list, and many as their number."""
    return str(rows.tolist()) if len(rows) <= max_listed else f"<{len(rows):,} rows>"


def show_share(share: float | None) -> str:
    """Return a share that may be undefined, to three digits."""
    return "None" if share is None else f"{share:.3g}"


def approximate(granule: Array, members: Array, counts: Array, beta: float) -> Approximation:
    """Return the regions and measures of a set.

    Parameters
    ----------
    granule : ndarray
        Each row's granule, numbered from 0.
    members : ndarray of bool
        Which rows are in the set.
    counts : ndarray
        How many objects each row stands for.
    beta : float
        The admissible error.
    """
    sizes = np.bincount(granule, counts)
    inside = np.bincount(granule, counts * members)
    in_lower = lower(inside, sizes, beta)[granule]
    in_upper = upper(inside, sizes, beta)[granule]
    lower_size = counts[in_lower].sum()
    return Approximation(
        lower=np.flatnonzero(in_lower),
        upper=np.flatnonzero(in_upper),
        boundary=np.flatnonzero(in_upper & ~in_lower),
        negative=np.flatnonzero(~in_upper),
        absolute_boundary=np.flatnonzero((2 * inside == sizes)[granule]),
        membership=(inside / sizes)[granule],
        accuracy=float(lower_size / counts[in_upper].sum()) if in_upper.any() else None,
        quality=float(lower_size / inside.sum()) if inside.any() else None,
        kind=_definability(in_lower, in_upper),
        threshold=_discernibility_threshold(inside, sizes),
    )


def _definability(in_lower: Array, in_upper: Array) -> str:
    if (in_lower == in_upper).all():
        return "definable"
    if in_lower.any():
        return "externally undefinable" if in_upper.all() else "roughly definable"
    return "totally undefinable" if in_upper.all() else "internally undefinable"


def _discernibility_threshold(inside: Array, sizes: Array) -> Fraction | None:
    """Return the least β that leaves no boundary, which the most evenly split granule sets."""
    minority = np.minimum(inside, sizes - inside)
    most_even = int((minority / sizes).argmax())
    threshold = Fraction(int(minority[most_even]), int(sizes[most_even]))
    return None if threshold == _LIMIT_BETA else threshold
