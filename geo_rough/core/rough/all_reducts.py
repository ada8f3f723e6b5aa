"""Every reduct, exactly. The search ends whole or with an error, never with part of the list."""

import math
from collections.abc import Sequence

import numpy as np

from ...errors import LimitError
from ...progress import Progress
from ..arrays import Array, ranges, run_starts
from . import bitsets as subsets
from .approximations import lower
from .granules import Keys, first_rows, granules, impure, majorities, needed_columns, refine
from .greedy_reduct import determined_outcomes

MAX_REDUCTS = 1_000_000
MAX_ATTRIBUTES = 64
MAX_STEPS = 10**10
"""Rows and pairs looked at: some minutes."""
_STEPS_PER_SET = 300
_PAIRS_PER_ROW, _FEW_PAIRS, _PAIRS_AT_ONCE = 4, 20_000, 1 << 16
_SIDE_BY_SIDE = 100_000


def too_large(reason: str) -> LimitError:
    return LimitError(
        f"this table is too large to list all reducts, as {reason}; "
        "leave some attributes out, or ask for one reduct"
    )


class Budget:
    """Counts a search's steps, for its limit and its progress."""

    def __init__(self, stage: str, progress: Progress) -> None:
        self._stage, self._progress, self._spent, self._next = stage, progress, 0, 0
        self.done = 0.0

    def spend(self, steps: int = _STEPS_PER_SET) -> None:
        self._spent += steps
        if self._spent >= self._next:
            self._next = self._spent + 500_000
            if self._spent > MAX_STEPS:
                raise too_large(f"the search passed its limit of {MAX_STEPS:,} steps")
            self._progress.report(self._stage, min(self.done, 1.0))


class _Lattice:
    """A flag for every attribute set: whether some pair of rows to be parted agrees on it."""

    def __init__(self, count: int) -> None:
        self._agreed, self._since = np.zeros(1 << count, bool), 0

    def add(self, agreements: Array) -> None:
        self._agreed[agreements] = True
        self._since += len(agreements)
        if self._since > len(self._agreed) // 8:
            self._agreed, self._since = subsets.with_subsets(self._agreed), 0

    def covers(self, subset: int) -> bool:
        return bool(self._agreed[subset])

    def reducts(self, budget: Budget, limit: int) -> list[int]:
        return list(subsets.minimal(~subsets.with_subsets(self._agreed))[: limit + 1].tolist())


class _Entries:
    """The least entries of the discernibility matrix, where a lattice would be too large."""

    def __init__(self, count: int, budget: Budget) -> None:
        self._count, self._budget, self._all = count, budget, np.uint64((1 << count) - 1)
        self._entries: Array = np.zeros(0, np.uint64)

    def add(self, agreements: Array) -> None:
        self._budget.spend(len(agreements) * len(self._entries) // 100)
        self._entries = subsets.least_of(agreements.astype(np.uint64) ^ self._all, self._entries)

    def covers(self, subset: int) -> bool:
        return not (self._entries & np.uint64(subset)).all()

    def reducts(self, budget: Budget, limit: int) -> list[int]:
        cost = _STEPS_PER_SET + len(self._entries) // 10
        found = subsets.transversals(self._entries, self._count, lambda: budget.spend(cost))
        return [subset for _, subset in zip(range(limit + 1), found, strict=False)]


class _Agreements:
    """Finds the largest sets on which two rows of different outcomes agree.

    A reduct is a least set that lies in none of them. Few pairs agree that much, so the rows are
    split by attribute after attribute, and pairs are listed only within small granules.
    """

    def __init__(self, columns: Sequence[Array], outcome: Array, budget: Budget) -> None:
        self._columns, self._outcome, self._budget = columns, outcome, budget
        count = self._count = len(columns)
        self.found = _Lattice(count) if count <= subsets.MAX_IN_LATTICE else _Entries(count, budget)
        dtype = np.result_type(*columns)
        self._matrix = np.zeros((len(outcome), 32 if count <= 32 else 64), dtype)
        self._matrix[:, :count] = np.column_stack(columns)

    def explore(self, rows: Array, granule: Array, agreed: int, first: int, share: float) -> None:
        """The pairs within granules, which agree on `agreed` and on no other before `first`."""
        mixed = impure(granule, self._outcome[rows])
        rows, granule = rows[mixed], granule[mixed]
        self._budget.spend(len(mixed) + _STEPS_PER_SET)
        sizes = np.bincount(granule)
        if int(sizes @ sizes) - len(rows) <= 2 * max(_PAIRS_PER_ROW * len(rows), _FEW_PAIRS):
            self._list_pairs(rows, granule)
        else:
            for index in range(first, self._count):
                if self.found.covers(agreed | (1 << self._count) - (1 << index)):
                    break
                part = refine(granule, self._columns[index][rows])
                self.explore(rows, part, agreed | 1 << index, index + 1, share * 0.4)
                share *= 0.6
            self.found.add(np.array([agreed], np.uint64))
        self._budget.done += share

    def _list_pairs(self, rows: Array, granule: Array) -> None:
        if not len(rows):
            return
        keys = np.sort(refine(granule, self._outcome[rows]) << 32 | np.arange(len(rows)))
        order = keys & 0xFFFFFFFF
        rows = rows[order]
        # A row's partners follow its own class's rows, up to the end of its granule.
        firsts, ends = _run_ends(keys >> 32), _run_ends(granule[order])
        ours, theirs = rows.repeat(ends - firsts), rows[ranges(firsts, ends - firsts)]
        self._budget.spend(len(ours))
        real = (1 << self._count) - 1
        for start in range(0, len(ours), _PAIRS_AT_ONCE):
            run = slice(start, start + _PAIRS_AT_ONCE)
            equal = self._matrix.take(ours[run], axis=0) == self._matrix.take(theirs[run], axis=0)
            agreements = subsets.as_subsets(equal)
            self.found.add(agreements & agreements.dtype.type(real))


def _run_ends(ordered: Array) -> Array:
    ends = np.append(run_starts(ordered)[1:], len(ordered))
    return ends.repeat(np.diff(ends, prepend=0))


def _in_order(found: list[tuple[int, ...]], limit: int) -> list[tuple[int, ...]]:
    if len(found) > limit:
        raise too_large(f"it has more than the limit of {limit:,}")
    return sorted(found, key=lambda subset: (len(subset), subset))


def all_reducts(
    columns: Sequence[Array], decision: Array, limit: int, progress: Progress
) -> list[tuple[int, ...]]:
    """At β = 0, as column positions, the smallest first."""
    outcome = determined_outcomes(columns, decision)
    rows = first_rows(granules(columns, len(outcome)))
    columns, outcome = [codes[rows] for codes in columns], granules([outcome[rows]], len(rows))
    core = needed_columns(columns, outcome)
    granule = granules([columns[index] for index in core], len(rows))
    if not impure(granule, outcome).any():
        return [tuple(core)]
    # Attributes that part the most pairs come first, so that granules get small early.
    chance = [float((np.bincount(codes) ** 2).sum()) for codes in columns]
    rest = [n for n in np.argsort(chance, kind="stable").tolist() if n not in core]
    rest = [index for index in rest if chance[index] < len(rows) ** 2]
    if len(rest) > MAX_ATTRIBUTES:
        raise too_large(f"it has more than {MAX_ATTRIBUTES} attributes outside its core")
    budget = Budget("Finding all reducts", progress)
    search = _Agreements([columns[index] for index in rest], outcome, budget)
    search.explore(np.arange(len(rows)), granule, 0, 0, 1.0)
    found = search.found.reducts(budget, limit)
    reducts = [tuple(sorted([*core, *(rest[n] for n in subsets.members(s))])) for s in found]
    return _in_order(reducts, limit)


def all_beta_reducts(
    columns: Sequence[Array],
    decision: Array,
    counts: Array,
    beta: float,
    limit: int,
    progress: Progress,
) -> list[tuple[int, ...]]:
    """γ is not monotone in the attributes where β > 0, so every subset's γ is computed."""
    merged = granules([*columns, decision], len(decision))
    rows, counts = first_rows(merged), np.bincount(merged, counts)
    columns, decision = [codes[rows] for codes in columns], decision[rows]
    if len(columns) > subsets.MAX_IN_LATTICE or len(rows) << len(columns) > MAX_STEPS:
        raise too_large(
            f"β > 0 needs all 2^{len(columns)} subsets of its attributes, on {len(rows):,} "
            f"distinct rows, and the limits are 2^{subsets.MAX_IN_LATTICE} subsets "
            f"and {MAX_STEPS:,} steps"
        )
    sizes, tops = majorities(Keys.of(columns, len(rows)), decision, counts)
    whole, budget = sizes[lower(tops, sizes, beta)].sum(), Budget("Finding all reducts", progress)
    # The subsets of the first attributes go side by side, so that small tables fill an array.
    inner = min(len(columns), max(int(math.log2(_SIDE_BY_SIDE / len(rows))), 0))
    granule = np.zeros(len(rows), np.intp)
    for index, codes in enumerate(columns[:inner]):
        granule = np.append(
            granule, refine(granule, np.tile(codes, 1 << index)) + granule.max() + 1
        )
    positive = np.zeros((1 << len(columns) - inner, 1 << inner))

    def visit(subset: int, first: int, places: Array, granule: Array, settled: Array) -> None:
        """Pure granules stay positive when they are split, so they are `settled` and dropped."""
        budget.done += 1 / len(positive)
        budget.spend(len(places))
        copy, row = np.divmod(places, len(rows))
        pair = refine(granule, decision[row])
        inside, sizes = np.bincount(pair, counts[row]), np.bincount(granule, counts[row])
        owner = np.zeros(len(inside), np.intp)
        owner[pair] = granule
        level = np.zeros(len(sizes), np.int8)
        level[owner[lower(inside, sizes[owner], beta)]] = 1
        level[owner[inside == sizes[owner]]] = 2
        level = level[granule]
        found = np.bincount(copy * 3 + level, counts[row], 3 << inner).reshape(-1, 3)
        settled = settled + found[:, 2]
        positive[subset] = settled + found[:, 1]
        places, granule, row = places[level < 2], granule[level < 2], row[level < 2]
        for index in range(first, len(columns) - inner):
            part = refine(granule, columns[inner + index][row])
            visit(subset | 1 << index, index + 1, places, part, settled)

    visit(0, 0, np.arange(len(granule)), granule, np.zeros(1 << inner))
    found = subsets.minimal((positive == whole).ravel())[: limit + 1].tolist()
    return _in_order([tuple(subsets.members(subset)) for subset in found], limit)
