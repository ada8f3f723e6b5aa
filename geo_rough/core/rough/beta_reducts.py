"""Every reduct at an admissible error β > 0 (Ziarko 1993), or within a tolerance, exactly.

Above β = 0 the dependency γ is not monotone in the attributes, so it is computed for every subset.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ...progress import Progress
from ..arrays import Array
from . import bitsets
from .approximations import lower
from .budget import MAX_STEPS, Budget, smallest_first, too_large
from .granules import Keys, first_rows, granules, majorities, refine

_SIDE_BY_SIDE = 100_000
"""A small table is copied up to this many rows, so that each NumPy call serves many subsets."""

# A granule is in no lower approximation, in one by its majority, or all of one class.
_BOUNDARY = 0
_MAJORITY = 1
_PURE = 2
_KINDS = 3


def all_beta_reducts(
    columns: Sequence[Array],
    decision: Array,
    counts: Array,
    beta: float,
    limit: int,
    progress: Progress,
    tolerance: float = 0.0,
) -> list[tuple[int, ...]]:
    """Return every least set of columns with the γ of all, as positions, the smallest first.

    Their γ may differ from that by a `tolerance`.
    """
    merged = granules([*columns, decision], len(decision))
    rows = first_rows(merged)
    counts = np.bincount(merged, counts)
    columns = [codes[rows] for codes in columns]
    decision = decision[rows]
    if len(columns) > bitsets.MAX_IN_LATTICE or len(rows) * 2 ** len(columns) > MAX_STEPS:
        raise too_large(
            f"β > 0 or a tolerance needs all 2^{len(columns)} subsets of its attributes, "
            f"on {len(rows):,} distinct rows; the limits are 2^{bitsets.MAX_IN_LATTICE} subsets "
            f"and {MAX_STEPS:,} steps"
        )
    sizes, largest = majorities(Keys.of(columns, len(rows)), decision, counts)
    whole_region = sizes[lower(largest, sizes, beta)].sum()
    regions = _positive_regions(columns, decision, counts, beta, Budget(progress))
    slack = math.floor(Fraction(str(tolerance)) * int(counts.sum()))
    subsets = bitsets.minimal(np.abs(regions - whole_region) <= slack)[: limit + 1].tolist()
    return smallest_first([tuple(bitsets.members(subset)) for subset in subsets], limit)


def _positive_regions(
    columns: Sequence[Array], decision: Array, counts: Array, beta: float, budget: Budget
) -> Array:
    """Return the size of the positive region for every subset of the columns, as a lattice.

    The table has a copy for each subset of the first, inner columns. The subsets of the other,
    outer columns are visited one by one, and each visit splits all the copies at once.
    """
    row_count = len(decision)
    inner_count = max(int(math.log2(_SIDE_BY_SIDE / row_count)), 0)
    inner = columns[:inner_count]
    outer = columns[inner_count:]
    copies = 2 ** len(inner)
    regions = np.zeros((2 ** len(outer), copies))

    def visit(subset: int, first: int, places: Array, granule: Array, settled: Array) -> None:
        """Fill in one outer subset, and then its extensions by the columns from `first` on.

        `places` are the positions in the copies of the rows still in play. Pure granules stay
        positive when they are split, so they are dropped, and `settled` counts their objects.
        """
        budget.share_done += 1 / len(regions)
        budget.spend(len(places))
        copy, row = np.divmod(places, row_count)
        row_counts = counts[row]
        kind = _granule_kinds(granule, decision[row], row_counts, beta)[granule]
        objects = np.bincount(copy * _KINDS + kind, row_counts, copies * _KINDS)
        objects = objects.reshape(copies, _KINDS)
        settled = settled + objects[:, _PURE]
        regions[subset] = settled + objects[:, _MAJORITY]

        mixed = kind != _PURE
        places = places[mixed]
        granule = granule[mixed]
        row = row[mixed]
        for index in range(first, len(outer)):
            refined = refine(granule, outer[index][row])
            visit(subset | (1 << index), index + 1, places, refined, settled)

    granule = _granules_of_copies(inner, row_count)
    visit(0, 0, np.arange(len(granule)), granule, np.zeros(copies))
    return regions.ravel()


def _granules_of_copies(columns: Sequence[Array], row_count: int) -> Array:
    """Return the granules of every subset of the columns, end to end and numbered apart."""
    granule = np.zeros(row_count, np.intp)
    for index, codes in enumerate(columns):
        with_column = refine(granule, np.tile(codes, 2**index))
        granule = np.append(granule, with_column + granule.max() + 1)
    return granule


def _granule_kinds(granule: Array, decision: Array, counts: Array, beta: float) -> Array:
    """Return `_BOUNDARY`, `_MAJORITY` or `_PURE` for each granule."""
    # A part is the rows of one class in one granule, which is its owner.
    part = refine(granule, decision)
    part_sizes = np.bincount(part, counts)
    granule_sizes = np.bincount(granule, counts)
    owner = np.zeros(len(part_sizes), np.intp)
    owner[part] = granule
    owner_sizes = granule_sizes[owner]
    kinds = np.full(len(granule_sizes), _BOUNDARY, np.int8)
    kinds[owner[lower(part_sizes, owner_sizes, beta)]] = _MAJORITY
    kinds[owner[part_sizes == owner_sizes]] = _PURE
    return kinds
