"""The dominance-based rough set approach of Greco, Matarazzo and Słowiński.

A row dominates another if it is at least as good on every criterion, and equal on the other
attributes. A missing value compares only with a missing one. Classes run from low to high.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ...errors import InputError, LimitError
from ...names import find_name, listing
from ...progress import SILENT, Progress
from ...threads import map_large
from ..arrays import Array
from ..bits import bit_counts, pack_bits
from ..classes import Classes
from ..column import Category, Column
from .all_reducts import too_large
from .approximations import lower
from .granules import first_rows, granules
from .table import KnowledgeTable

MAX_OBJECTS = 500_000
_MAX_PAIRS = 10**13
_BLOCK, _QUERIES = 1024, 2048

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
    """

    attribute: str
    order: tuple[str, ...] = ()


def in_order(
    column: Column, words: Sequence[str], what: str, names: Mapping[Category, str]
) -> Column:
    """The column with its categories in the order given, by their values or their `names`."""
    column = column.as_categories()
    values = Classes.named(column.categories or (), names)
    places = [values.position(word.strip(), what, "value") for word in words]
    if sorted(places) != list(range(len(values))):
        raise InputError(
            f"the order of {what} must name each of these once: {listing(values.titles)}"
        )
    ranks = np.append(np.argsort(places), -1)
    return Column(ranks[column.values], tuple(values.labels[place] for place in places))


def with_criteria(
    table: KnowledgeTable, gain: Iterable[Criterion | str], cost: Iterable[Criterion | str]
) -> tuple[KnowledgeTable, dict[str, int]]:
    """Return the table with ordered categories in their order, and each criterion's direction.

    The direction is `GAIN` where more is better, and `COST` where less is.
    """
    columns = dict(table.columns)
    directions: dict[str, int] = {}
    for direction, criteria in ((GAIN, gain), (COST, cost)):
        for criterion in criteria:
            if isinstance(criterion, str):
                criterion = _parse_criterion(criterion, columns)
            name = find_name(criterion.attribute, columns, "attribute", "the table")
            if directions.setdefault(name, direction) != direction:
                raise InputError(f"{name!r} is both a gain and a cost; choose one")
            if criterion.order:
                columns[name] = in_order(columns[name], criterion.order, repr(name), {})
            else:
                _check_has_own_order(name, columns[name])
    return replace(table, columns=columns), directions


def _parse_criterion(text: str, attributes: Container[str]) -> Criterion:
    """Read NAME, or NAME=LOW,…,HIGH. An attribute's own name may hold an equals sign."""
    if text in attributes:
        return Criterion(text)
    attribute, _, order = text.partition("=")
    return Criterion(attribute, tuple(order.split(",")) if order else ())


def _check_has_own_order(name: str, column: Column) -> None:
    words = [value for value in column.categories or () if isinstance(value, str)]
    if words:
        raise InputError(
            f"{name!r} holds categories, so give them from low to high, as in "
            f"{name}={','.join(words[:4])}"
        )


def _at_least(ranks: Array, classes: Array, counts: Array, size: int, progress: Progress) -> Array:
    """For each row, each class's objects that are at least as high in every line of `ranks`."""
    queries = first_rows(same := granules(ranks, ranks.shape[1]))
    asked, top = ranks[:, queries], int(ranks.max()) + 1
    found = np.zeros((len(queries), size), np.int64)
    for code in range(size):
        own = np.repeat(np.flatnonzero(classes == code), counts[classes == code])

        def count(start: int, own: Array = own) -> Array:
            # For each line and rank, one bit for each object of the block that reaches it.
            tables, places = [], []
            for line, wanted in zip(ranks[:, own[start : start + _BLOCK]], asked, strict=True):
                ordered = np.sort(line)
                tables.append(pack_bits(line >= np.append(ordered, top)[:, None]))
                places.append(np.append(0, np.cumsum(np.bincount(line, minlength=top)))[wanted])
            totals = np.empty(len(queries), np.int64)
            for first in range(0, len(queries), _QUERIES):
                run = slice(first, first + _QUERIES)
                words = tables[0].take(places[0][run], axis=0)
                for table, place in zip(tables[1:], places[1:], strict=True):
                    words &= table.take(place[run], axis=0)
                totals[run] = np.einsum("ij->i", bit_counts(words), dtype=np.int32)
            return totals

        for totals in map_large(count, range(0, len(own), _BLOCK), len(queries)):
            progress.check()
            found[:, code] += totals
    return np.asarray(found[same])


@dataclass(frozen=True, eq=False)
class Union:
    """The classes from one upward, or downward. Regions are arrays of row positions."""

    side: str
    """`at least` or `at most`."""
    label: Category
    members: Array
    lower: Array
    upper: Array
    boundary: Array
    accuracy: float | None


class Dominance:
    """With β > 0 it is the variable-consistency model: 1 − β of a row's cone must agree."""

    def __init__(
        self,
        table: KnowledgeTable,
        sides: Mapping[str, int],
        beta: float = 0.0,
        progress: Progress = SILENT,
    ) -> None:
        if table.decision is None:
            raise InputError("criteria need ordered classes; name the target field")
        if table.counts.sum() > MAX_OBJECTS:
            raise LimitError(
                f"dominance compares all pairs, so it takes at most {MAX_OBJECTS:,} rows"
            )
        self._table, self._sides, self._beta, self._progress = table, sides, beta, progress
        criteria = [name for name in table.columns if name in sides]
        equal = table.codes([name for name in table.columns if name not in sides])
        equal += [table.columns[name].missing.view(np.uint8) for name in criteria]
        group = granules(equal, len(table))
        lines = [sides[name] * table.codes(name)[0].astype(np.intp) for name in criteria]
        ranks = np.array([*lines, group, -group] if group.any() or not lines else lines)
        self._better, self._worse = (
            _at_least(
                each - each.min(), table.outcomes(), table.counts, len(table.classes), progress
            )
            for each in (ranks, -ranks)
        )
        self._qualities: dict[tuple[str, ...], float] = {}

    def _lower(self, code: int, *, upward: bool) -> Array:
        """Of the classes from `code` up, or of those below it."""
        cones, classes = self._better if upward else self._worse, self._table.outcomes()
        agreeing = (cones[:, code:] if upward else cones[:, :code]).sum(axis=1)
        return np.asarray(
            ((classes >= code) == upward) & lower(agreeing, cones.sum(axis=1), self._beta)
        )

    @property
    def unions(self) -> list[Union]:
        table, found = self._table, []
        for upward in (True, False):
            for code in range(1, len(table.classes)):
                sure = self._lower(code, upward=upward)
                possible = ~self._lower(code, upward=not upward)
                inside, size = (table.outcomes() >= code) == upward, table.counts[possible].sum()
                found.append(
                    Union(
                        "at least" if upward else "at most",
                        table.classes[code - (not upward)],
                        members=np.flatnonzero(inside),
                        lower=np.flatnonzero(sure),
                        upper=np.flatnonzero(possible),
                        boundary=np.flatnonzero(possible & ~sure),
                        accuracy=float(table.counts[sure].sum() / size) if size else None,
                    )
                )
        return found

    @property
    def positive_region(self) -> int:
        """How many objects are in the boundary of no union."""
        codes = range(1, len(self._table.classes))
        sure = [self._lower(code, upward=True) | self._lower(code, upward=False) for code in codes]
        return int(self._table.counts[np.all([self._table.counts > 0, *sure], axis=0)].sum())

    @property
    def quality(self) -> float:
        return self.positive_region / int(self._table.counts.sum())

    @property
    def violations(self) -> Array:
        """For each row, the objects that dominate it from a lower class, or the reverse."""
        steps = np.arange(len(self._table.classes)) - self._table.outcomes()[:, None]
        return np.asarray((self._better * (steps < 0) + self._worse * (steps > 0)).sum(axis=1))

    def quality_of(self, names: Iterable[str]) -> float:
        if (key := tuple(names)) not in self._qualities:
            part = Dominance(self._table.select(key), self._sides, self._beta, self._progress)
            self._qualities[key] = part.quality
        return self._qualities[key]

    def reduct(self) -> list[str]:
        """One, at β = 0: each attribute goes in turn, the last first, if the quality stays."""
        kept = self._table.attributes
        for name in self._progress.track("Reducing attributes", kept[::-1], len(kept)):
            if self.quality_of(rest := [other for other in kept if other != name]) == self.quality:
                kept = rest
        return kept

    def reducts(self) -> list[list[str]]:
        """Every set of attributes that has the quality of all, while no proper subset has."""
        names, found = self._table.attributes, list[list[str]]()
        without = {name: [other for other in names if other != name] for name in names}
        core = [n for n in names if not self._beta and self.quality_of(without[n]) != self.quality]
        rest = [name for name in names if name not in core]
        if (len(self._table) ** 2 + 10**8) * 2 ** len(rest) > _MAX_PAIRS:
            raise too_large(f"dominance needs up to 2^{len(rest)} comparisons of all pairs of rows")
        subsets = (chosen for size in range(len(rest) + 1) for chosen in combinations(rest, size))
        for chosen in self._progress.watch(subsets, "Finding all reducts", 2 ** len(rest), every=1):
            subset = [name for name in names if name in core or name in chosen]
            if (
                not any(set(r) <= set(subset) for r in found)
                and self.quality_of(subset) == self.quality
            ):
                found.append(subset)
        return found
