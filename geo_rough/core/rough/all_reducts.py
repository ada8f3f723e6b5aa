"""Every reduct at β = 0, exactly.

The reducts are the minimal sets that meet every entry of the discernibility matrix (Skowron and
Rauszer 1992). An entry is the complement of an agreement: the attributes on which two rows of
different outcomes are equal. Only the largest agreements matter, so the matrix is never built.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from ...progress import Progress
from ..arrays import Array, ranges, run_starts
from . import bitsets
from .budget import Budget, smallest_first, too_large
from .dispensable import core_columns, determined_outcomes
from .granules import first_rows, granules, impure, refine

MAX_ATTRIBUTES = 64
_STEPS_PER_SET = 300
"""Handling one attribute set takes as long as this many steps."""
_PAIRS_PER_ROW = 4
_FEW_PAIRS = 20_000
_PAIRS_AT_ONCE = 1 << 16
_BRANCH_SHARE = 0.4
"""For the progress bar, each branch is taken to be this share of the work left at its node."""


def all_reducts(
    columns: Sequence[Array], decision: Array, limit: int, progress: Progress
) -> list[tuple[int, ...]]:
    """Return every reduct at β = 0 as column positions, the smallest first."""
    outcomes = determined_outcomes(columns, decision)
    rows = first_rows(granules(columns, len(outcomes)))
    columns = [codes[rows] for codes in columns]
    outcomes = granules([outcomes[rows]], len(rows))
    core = core_columns(columns, outcomes)
    granule = granules([columns[index] for index in core], len(rows))
    if not impure(granule, outcomes).any():
        return [tuple(core)]
    others = [index for index in _most_discerning_first(columns) if index not in core]
    if len(others) > MAX_ATTRIBUTES:
        raise too_large(f"it has more than {MAX_ATTRIBUTES} attributes outside its core")
    search = _AgreementSearch([columns[index] for index in others], outcomes, Budget(progress))
    search.explore(np.arange(len(rows)), granule, agreed=0, first=0, share=1.0)
    reducts = []
    for subset in search.agreements.reducts(limit + 1):
        added = [others[position] for position in bitsets.members(subset)]
        reducts.append(tuple(sorted(core + added)))
    return smallest_first(reducts, limit)


def _most_discerning_first(columns: Sequence[Array]) -> list[int]:
    """Return the columns that are not constant, by the number of pairs of rows that they part.

    In this order the granules get small early.
    """
    all_pairs = len(columns[0]) ** 2
    equal_pairs = [float((np.bincount(codes) ** 2).sum()) for codes in columns]
    order = np.argsort(equal_pairs, kind="stable").tolist()
    return [index for index in order if equal_pairs[index] < all_pairs]


class _Lattice:
    """The agreements so far, as a flag for every attribute set."""

    def __init__(self, count: int) -> None:
        self._agreed = np.zeros(1 << count, bool)
        self._added = 0

    def add(self, agreements: Array) -> None:
        """Record more agreements. Their subsets are marked only now and then, which is cheaper."""
        self._agreed[agreements] = True
        self._added += len(agreements)
        if self._added > len(self._agreed) // 8:
            self._agreed = bitsets.with_subsets(self._agreed)
            self._added = 0

    def covers(self, subset: int) -> bool:
        """Return whether the set is known to lie within an agreement."""
        return bool(self._agreed[subset])

    def reducts(self, max_count: int) -> list[int]:
        """Return the minimal sets that lie within no agreement, up to a number."""
        discerning = ~bitsets.with_subsets(self._agreed)
        return list(bitsets.minimal(discerning)[:max_count].tolist())


class _Entries:
    """The least entries of the discernibility matrix, where a lattice would be too large."""

    def __init__(self, count: int, budget: Budget) -> None:
        self._count = count
        self._budget = budget
        self._every_attribute = np.uint64((1 << count) - 1)
        self._entries: Array = np.zeros(0, np.uint64)

    def add(self, agreements: Array) -> None:
        """Record more agreements."""
        self._budget.spend(len(agreements) * len(self._entries) // 100)
        entries = agreements.astype(np.uint64) ^ self._every_attribute
        self._entries = bitsets.least_of(entries, self._entries)

    def covers(self, subset: int) -> bool:
        """Return whether the set lies within an agreement."""
        return not (self._entries & np.uint64(subset)).all()

    def reducts(self, max_count: int) -> list[int]:
        """Return the minimal sets that lie within no agreement, up to a number."""
        steps = _STEPS_PER_SET + len(self._entries) // 10
        sets = bitsets.transversals(self._entries, self._count, lambda: self._budget.spend(steps))
        return list(islice(sets, max(max_count, 0)))


class _AgreementSearch:
    """A search for the largest sets on which two rows of different outcomes agree.

    A reduct is a least set that lies in none of them. Few pairs agree that much, so the rows are
    split by attribute after attribute, and pairs are listed only within small granules.
    """

    def __init__(self, columns: list[Array], outcomes: Array, budget: Budget) -> None:
        self._columns = columns
        self._outcomes = outcomes
        self._budget = budget
        self._every_attribute = (1 << len(columns)) - 1
        self._matrix = bitsets.padded_matrix(columns, np.result_type(*columns))
        self.agreements: _Lattice | _Entries
        if len(columns) <= bitsets.MAX_IN_LATTICE:
            self.agreements = _Lattice(len(columns))
        else:
            self.agreements = _Entries(len(columns), budget)

    def explore(self, rows: Array, granule: Array, agreed: int, first: int, share: float) -> None:
        """Record the agreements of the pairs of rows within some granules.

        Parameters
        ----------
        rows, granule : ndarray
            Row positions, and the granule of each.
        agreed : int
            The set of attributes on which each granule's rows are equal.
        first : int
            The first attribute to split by. Agreement on an earlier one is another branch's work.
        share : float
            This branch's share of the whole search, for the progress bar.
        """
        mixed = impure(granule, self._outcomes[rows])
        rows = rows[mixed]
        granule = granule[mixed]
        self._budget.spend(len(mixed) + _STEPS_PER_SET)
        sizes = np.bincount(granule)
        pairs = (int(sizes @ sizes) - len(rows)) // 2
        if pairs <= max(_PAIRS_PER_ROW * len(rows), _FEW_PAIRS):
            self._list_pairs(rows, granule)
        else:
            for index in range(first, len(self._columns)):
                from_here_on = self._every_attribute >> index << index
                if self.agreements.covers(agreed | from_here_on):
                    break
                refined = refine(granule, self._columns[index][rows])
                self.explore(rows, refined, agreed | (1 << index), index + 1, share * _BRANCH_SHARE)
                share *= 1 - _BRANCH_SHARE
            self.agreements.add(np.array([agreed], np.uint64))
        self._budget.share_done += share

    def _list_pairs(self, rows: Array, granule: Array) -> None:
        if not len(rows):
            return
        # With the positions in the low 32 bits, a sort does the work of the slower argsort.
        granule_and_class = refine(granule, self._outcomes[rows])
        keys = np.sort((granule_and_class << 32) | np.arange(len(rows)))
        order = keys & 0xFFFFFFFF
        rows = rows[order]
        # A row's partners follow its own class's rows, up to the end of its granule.
        first_partners = _run_ends(keys >> 32)
        partner_counts = _run_ends(granule[order]) - first_partners
        ours = rows.repeat(partner_counts)
        theirs = rows[ranges(first_partners, partner_counts)]
        self._budget.spend(len(ours))
        for start in range(0, len(ours), _PAIRS_AT_ONCE):
            run = slice(start, start + _PAIRS_AT_ONCE)
            equal = self._matrix.take(ours[run], axis=0) == self._matrix.take(theirs[run], axis=0)
            agreements = bitsets.as_subsets(equal)
            # All rows agree on the matrix's padding.
            self.agreements.add(agreements & agreements.dtype.type(self._every_attribute))


def _run_ends(ordered: Array) -> Array:
    """Return, for each position, where its run of equal values ends."""
    ends = np.append(run_starts(ordered)[1:], len(ordered))
    return ends.repeat(np.diff(ends, prepend=0))
