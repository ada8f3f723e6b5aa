"""The dominance-based rough set approach of Greco, Matarazzo and Słowiński (2001).

A row dominates another if it is at least as good on every criterion, and equal on the other
attributes. A missing value compares only with a missing one. Classes run from low to high.

A row's cones take the place of its granule: one holds the objects that dominate it, and the other
those that it dominates.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from ...errors import InputError, LimitError
from ...names import find_name, listing
from ...progress import SILENT, Progress
from ...threads import map_large
from ..arrays import Array
from ..bits import bit_counts, pack_bits
from ..classes import Classes
from ..column import NO_CATEGORY, Category, Column, spell
from .approximations import lower, show_region, show_share
from .budget import too_large
from .granules import first_rows, granules
from .table import KnowledgeTable

MAX_OBJECTS = 500_000
_MAX_PAIRS = 10**13
_PAIRS_PER_SUBSET = 10**8
"""Setting up one attribute set takes as long as comparing this many pairs."""
_OBJECTS_AT_ONCE = 1024
_QUERIES_AT_ONCE = 2048

GAIN = 1
COST = -1


@dataclass(frozen=True)
class Criterion:
    """An attribute whose values are ordered by preference.

    Attributes
    ----------
    attribute : str
        The attribute's name.
    order : tuple of str
        Its categories from low to high. Numbers need none.

    Examples
    --------
    >>> import pandas
    >>> import geo_rough as gr
    >>> sites = pandas.DataFrame({"soil": ["thin", "fair", "deep"], "rating": [1, 2, 2]})
    >>> soil = gr.Criterion("soil", ("thin", "fair", "deep"))
    >>> gr.analyze(sites, "rating", ["soil"], gain=[soil]).dependency
    1.0
    """

    attribute: str
    order: tuple[str, ...] = ()


def in_order(
    column: Column, words: Sequence[str], what: str, names: Mapping[Category, str]
) -> Column:
    """Return the column with its categories in a given order.

    Parameters
    ----------
    column : Column
    words : sequence of str
        Every category once, from low to high, by its value or its name.
    what : str
        What a message calls the column.
    names : mapping
        The names of the categories that have one.
    """
    column = column.as_categories()
    values = Classes.named(column.categories or (), names)
    places = [values.position(word.strip(), what, "value") for word in words]
    if sorted(places) != list(range(len(values))):
        raise InputError(
            f"the order of {what} must name each of these once: {listing(values.titles)}"
        )
    ranks = np.append(np.argsort(places), NO_CATEGORY)
    return Column(ranks[column.values], tuple(values.labels[place] for place in places))


def with_criteria(
    table: KnowledgeTable, gain: Iterable[Criterion], cost: Iterable[Criterion]
) -> tuple[KnowledgeTable, dict[str, int]]:
    """Return the table with ordered categories in their order, and each criterion's direction.

    The direction is `GAIN` where more is better, and `COST` where less is.
    """
    columns = dict(table.columns)
    directions: dict[str, int] = {}
    for direction, criteria in ((GAIN, gain), (COST, cost)):
        for criterion in criteria:
            name = find_name(criterion.attribute, columns, "attribute", "the table")
            if directions.setdefault(name, direction) != direction:
                raise InputError(f"{name!r} is both a gain and a cost; choose one")
            if criterion.order:
                columns[name] = in_order(columns[name], criterion.order, repr(name), {})
            else:
                _check_has_own_order(name, columns[name])
    return replace(table, columns=columns), directions


def _check_has_own_order(name: str, column: Column) -> None:
    words = [value for value in column.categories or () if isinstance(value, str)]
    if words:
        raise InputError(
            f"{name!r} holds categories, so give them from low to high, as in "
            f"{name}={','.join(words[:4])}"
        )


def _count_dominating(ranks: Array, table: KnowledgeTable, progress: Progress) -> Array:
    """Return, for each row and class, the objects that rank at least as high on every line.

    `ranks` has a line for each criterion, and a column for each of the table's rows.
    """
    ranks = ranks - ranks.min()
    rank_count = int(ranks.max()) + 1
    granule = granules(ranks, len(table))
    queries = ranks[:, first_rows(granule)]
    query_count = queries.shape[1]
    count_block = partial(_count_in_block, ranks, queries, rank_count)
    cones = np.zeros((query_count, len(table.classes)), np.int64)
    for code in range(len(table.classes)):
        rows = np.flatnonzero(table.outcomes() == code)
        objects = np.repeat(rows, table.counts[rows])
        starts = range(0, len(objects), _OBJECTS_AT_ONCE)
        blocks = [objects[start : start + _OBJECTS_AT_ONCE] for start in starts]
        for totals in map_large(count_block, blocks, query_count):
            progress.check()
            cones[:, code] += totals
    return np.asarray(cones[granule])


def _count_in_block(ranks: Array, queries: Array, rank_count: int, block: Array) -> Array:
    """Return, for each query, how many objects of one block reach its rank on every line."""
    # Each line gets a look-up table. Its entry n has a bit for each object of the block that is
    # not among the n lowest, so a query needs the entry for the number of objects below it.
    lookups = []
    entries = []
    for block_ranks, query_ranks in zip(ranks[:, block], queries, strict=True):
        thresholds = np.append(np.sort(block_ranks), rank_count)
        lookups.append(pack_bits(block_ranks >= thresholds[:, None]))
        objects_below = np.append(0, np.cumsum(np.bincount(block_ranks, minlength=rank_count)))
        entries.append(objects_below[query_ranks])
    totals = np.empty(queries.shape[1], np.int64)
    for start in range(0, len(totals), _QUERIES_AT_ONCE):
        run = slice(start, start + _QUERIES_AT_ONCE)
        words = lookups[0].take(entries[0][run], axis=0)
        for lookup, entry in zip(lookups[1:], entries[1:], strict=True):
            words &= lookup.take(entry[run], axis=0)
        totals[run] = np.einsum("ij->i", bit_counts(words), dtype=np.int32)
    return totals


def _ranks(table: KnowledgeTable, directions: Mapping[str, int]) -> Array:
    """Return lines of ranks, such that a row dominates those that it reaches on every line."""
    criteria = [name for name in table.columns if name in directions]
    must_be_equal = table.codes([name for name in table.columns if name not in directions])
    must_be_equal += [table.columns[name].missing.view(np.uint8) for name in criteria]
    group = granules(must_be_equal, len(table))
    lines = []
    for name, codes in zip(criteria, table.codes(criteria), strict=True):
        lines.append(directions[name] * codes.astype(np.intp))
    if group.any() or not lines:
        # To be at least as high on both of these lines is to be in the same group.
        lines += [group, -group]
    return np.array(lines)


@dataclass(frozen=True, eq=False, repr=False)
class Union:
    """The classes from one upward, or downward, and their approximations.

    Attributes
    ----------
    side : str
        "at least" or "at most".
    label : str or number
        The class at which the union starts.
    members, lower, upper, boundary : ndarray
        The row positions of the union itself, and of its regions.
    accuracy : float or None
        The objects of the lower approximation over those of the upper, unless that is empty.
    """

    side: str
    label: Category
    members: Array
    lower: Array
    upper: Array
    boundary: Array
    accuracy: float | None

    def __repr__(self) -> str:
        return (
            f"Union({self.side} {spell(self.label)}: lower={show_region(self.lower)}, "
            f"boundary={show_region(self.boundary)}, accuracy={show_share(self.accuracy)})"
        )


class Dominance:
    """The approximations, quality and reducts of a table with ordered classes.

    Parameters
    ----------
    table : KnowledgeTable
    directions : mapping of str to int
        `GAIN` or `COST` for each attribute that is a criterion.
    beta : float
        Above 0, this is the variable-consistency model: 1 − β of a row's cone must agree.
    progress : Progress
    """

    def __init__(
        self,
        table: KnowledgeTable,
        directions: Mapping[str, int],
        beta: float = 0.0,
        progress: Progress = SILENT,
    ) -> None:
        if table.decision is None:
            raise InputError("criteria need ordered classes; name the target field")
        if table.counts.sum() > MAX_OBJECTS:
            raise LimitError(
                f"dominance compares all pairs, so it takes at most {MAX_OBJECTS:,} rows"
            )
        self._table = table
        self._directions = directions
        self._beta = beta
        self._progress = progress
        ranks = _ranks(table, directions)
        self._dominating = _count_dominating(ranks, table, progress)
        self._dominated = _count_dominating(-ranks, table, progress)
        self._qualities: dict[tuple[str, ...], float] = {}

    def _members(self, step: int, *, upward: bool) -> Array:
        """Return which rows are in the classes from `step` up, or in those below it."""
        classes = self._table.outcomes()
        return classes >= step if upward else classes < step

    def _lower(self, step: int, *, upward: bool) -> Array:
        """Return which rows are in a union's lower approximation: members whose cone is in it."""
        cones = self._dominating if upward else self._dominated
        inside = cones[:, step:] if upward else cones[:, :step]
        consistent = lower(inside.sum(axis=1), cones.sum(axis=1), self._beta)
        return np.asarray(self._members(step, upward=upward) & consistent)

    def _union(self, step: int, *, upward: bool) -> Union:
        table = self._table
        in_lower = self._lower(step, upward=upward)
        in_upper = ~self._lower(step, upward=not upward)
        upper_size = table.counts[in_upper].sum()
        return Union(
            side="at least" if upward else "at most",
            label=table.classes[step if upward else step - 1],
            members=np.flatnonzero(self._members(step, upward=upward)),
            lower=np.flatnonzero(in_lower),
            upper=np.flatnonzero(in_upper),
            boundary=np.flatnonzero(in_upper & ~in_lower),
            accuracy=float(table.counts[in_lower].sum() / upper_size) if upper_size else None,
        )

    @property
    def unions(self) -> list[Union]:
        """The upward unions and then the downward ones, each from the lowest class on."""
        steps = range(1, len(self._table.classes))
        upward = [self._union(step, upward=True) for step in steps]
        downward = [self._union(step, upward=False) for step in steps]
        return upward + downward

    @property
    def positive_region(self) -> int:
        """The number of objects that are in the boundary of no union."""
        positive = np.ones(len(self._table), bool)
        for step in range(1, len(self._table.classes)):
            positive &= self._lower(step, upward=True) | self._lower(step, upward=False)
        return int(self._table.counts[positive].sum())

    @property
    def quality(self) -> float:
        """The quality of classification γ: the share of objects in the positive region."""
        return self.positive_region / int(self._table.counts.sum())

    @property
    def violations(self) -> Array:
        """For each row, the objects that dominate it from a lower class, or the reverse."""
        classes = np.arange(len(self._table.classes))
        own_class = self._table.outcomes()[:, None]
        better_but_lower = self._dominating.sum(axis=1, where=classes < own_class)
        worse_but_higher = self._dominated.sum(axis=1, where=classes > own_class)
        return np.asarray(better_but_lower + worse_but_higher)

    def quality_of(self, names: Iterable[str]) -> float:
        """Return the quality of classification on some of the attributes."""
        key = tuple(names)
        if key not in self._qualities:
            selected = self._table.select(key)
            dominance = Dominance(selected, self._directions, self._beta, self._progress)
            self._qualities[key] = dominance.quality
        return self._qualities[key]

    def _keeps_quality(self, names: Iterable[str]) -> bool:
        return self.quality_of(names) == self.quality

    def reduct(self) -> list[str]:
        """Return one reduct at β = 0. Each attribute goes, the last first, if the quality stays."""
        kept = self._table.attributes
        for name in self._progress.track("Reducing attributes", kept[::-1], len(kept)):
            others = _without(kept, name)
            if self._keeps_quality(others):
                kept = others
        return kept

    def reducts(self) -> list[list[str]]:
        """Return every set of attributes that has the quality of all, while no subset has."""
        names = self._table.attributes
        core = []
        if not self._beta:
            # The quality is monotone only at β = 0, so only there is this the core.
            core = [name for name in names if not self._keeps_quality(_without(names, name))]
        others = [name for name in names if name not in core]
        subset_count = 2 ** len(others)
        if (len(self._table) ** 2 + _PAIRS_PER_SUBSET) * subset_count > _MAX_PAIRS:
            raise too_large(
                f"dominance needs up to 2^{len(others)} comparisons of all pairs of rows"
            )
        reducts: list[list[str]] = []
        additions = _subsets_by_size(others)
        for added in self._progress.watch(additions, "Finding all reducts", subset_count, every=1):
            subset = [name for name in names if name in core or name in added]
            holds_a_reduct = any(set(reduct) <= set(subset) for reduct in reducts)
            if not holds_a_reduct and self._keeps_quality(subset):
                reducts.append(subset)
        return reducts


def _without(names: Sequence[str], dropped: str) -> list[str]:
    return [name for name in names if name != dropped]


def _subsets_by_size(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(names) + 1):
        yield from combinations(names, size)
