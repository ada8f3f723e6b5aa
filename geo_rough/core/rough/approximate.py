"""Approximate reducts (Ślęzak 2002), which give up a little of the dependency γ at β = 0."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from .greedy_reduct import greedy_reduct
from .table import KnowledgeTable


def least_region(table: KnowledgeTable, tolerance: float) -> int:
    """Return the size of the smallest positive region whose γ is within a tolerance of all's."""
    return table.positive_region() - math.floor(Fraction(str(tolerance)) * int(table.counts.sum()))


def approximate_core(table: KnowledgeTable, tolerance: float) -> list[str]:
    """Return the attributes without which all the others give up more than a tolerance."""
    enough = least_region(table, tolerance)
    names = table.attributes
    return [name for name in table.core() if table.positive_region(_but(names, name)) < enough]


def approximate_reduct(
    table: KnowledgeTable, tolerance: float, weights: Mapping[str, float]
) -> list[str]:
    """Return few attributes whose γ is within a tolerance of all's, with none to spare.

    Both a greedy reduct and its shortest sufficient start are thinned, and the smaller is kept.
    """
    enough = least_region(table, tolerance)
    names = table.attributes
    priors = [weights.get(name, 1.0) for name in names]
    places = greedy_reduct(table.codes(), table.outcomes(), counts=table.counts, weights=priors)
    reduct = [names[place] for place in places]
    starts = (reduct[:size] for size in range(len(reduct) + 1))
    start = next(start for start in starts if table.positive_region(start) >= enough)
    kept = min((thinned(table, some, enough, weights) for some in (reduct, start)), key=len)
    return [name for name in names if name in kept]


def thinned(
    table: KnowledgeTable, names: Sequence[str], enough: int, weights: Mapping[str, float]
) -> list[str]:
    """Drop attributes while enough objects stay positive: the lightest, then the least missed."""
    kept = list(names)
    while True:
        regions = {name: table.positive_region(_but(kept, name)) for name in kept}
        spare = [name for name in reversed(kept) if regions[name] >= enough]
        if not spare:
            return kept
        kept.remove(min(spare, key=lambda name: (weights.get(name, 1.0), -regions[name])))


def _but(names: Sequence[str], dropped: str) -> list[str]:
    return [name for name in names if name != dropped]
