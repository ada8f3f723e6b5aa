"""The knowledge table: rows described by attributes, and a decision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from ...errors import InputError
from ...names import find_name
from ...progress import SILENT, Progress
from ..arrays import Array, split_by
from ..classes import Classes
from ..column import Category, Column, spell
from . import approximations
from . import greedy_reduct as reducts
from .all_reducts import MAX_REDUCTS, all_beta_reducts, all_reducts
from .approximations import Approximation, lower
from .granules import Keys, first_rows, granules, majorities, needed_columns

Names: TypeAlias = Iterable[str] | None
"""Some attributes, or None for all."""

BEST_BY = ("size", "cost", "combinations", "weight")


def combined(columns: Sequence[Column]) -> Column:
    """Several decision attributes as one, whose classes are their combinations."""
    if len(columns) == 1:
        return columns[0].as_categories()
    group = granules([column.codes() for column in columns], len(columns[0]))
    rows = zip(*(column.take(first_rows(group)).to_list() for column in columns), strict=True)
    labels = [None if None in row else " & ".join(map(spell, row)) for row in rows]
    if len(set(labels) - {None}) < len(labels) - labels.count(None):
        raise InputError("the decisions' values hold ' & ', which also joins them; replace it")
    return Column.coded(group, labels)


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeTable:
    """Methods here take values as they are: discretize quantities first."""

    columns: Mapping[str, Column]
    decision: Column | None
    counts: Array
    """How many objects each row stands for."""
    target: str = "class"
    units: Mapping[str, str] = field(default_factory=dict)
    ids: Array | None = None
    """The position of each row's feature in its layer, or -1."""
    locations: Array | None = None
    """The centre of each cell, or of each feature's bounding box, as x and y in `crs`."""
    crs: str | None = None

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"KnowledgeTable({len(self):,} rows, {len(self.columns)} attributes)"

    @property
    def attributes(self) -> list[str]:
        return list(self.columns)

    @property
    def classes(self) -> tuple[Category, ...]:
        return () if self.decision is None else self.decision.categories or ()

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            decision=None if self.decision is None else self.decision.take(rows),
            counts=self.counts[rows],
            ids=None if self.ids is None else self.ids[rows],
            locations=None if self.locations is None else self.locations[rows],
        )

    def select(self, attributes: Names) -> Self:
        """The table with only some attributes."""
        return replace(self, columns={name: self.columns[name] for name in self._names(attributes)})

    def without_decision(self) -> Self:
        return replace(self, decision=None)

    def merged(self) -> Self:
        """Repeated rows as one, with their counts added."""
        group = granules([*self.codes(), self.outcomes()], len(self))
        first = first_rows(group)
        order = np.argsort(first)
        counts = np.bincount(group, self.counts).astype(np.int64)
        return replace(self.take(first[order]), counts=counts[order])

    def outcomes(self) -> Array:
        """Each row's class number. Without a decision, each granule is a class of its own."""
        return self.granules() if self.decision is None else self.decision.values

    def granules(self, attributes: Names = None) -> Array:
        """Each row's granule. Rows share one when they are equal on the attributes."""
        return granules(self.codes(attributes), len(self))

    def partition(self, attributes: Names = None) -> list[list[int]]:
        """The granules as lists of row positions, in the order of their first rows."""
        return sorted(rows.tolist() for rows in split_by(self.granules(attributes)))

    def members(self, labels: Category | Iterable[Category]) -> Array:
        """Which rows are of a class, or of any of several."""
        classes = Classes(self.classes)
        wanted = [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else labels
        codes = [classes.position(each, "the table") for each in wanted]
        return np.isin(self.outcomes(), codes)

    def approximate(
        self,
        label: Category | Iterable[Category] | None = None,
        attributes: Names = None,
        *,
        rows: Iterable[int] | Array | None = None,
        beta: float = 0.0,
    ) -> Approximation:
        """The regions of a class, of several as one, or of any `rows` (positions, or a mask)."""
        if (label is None) == (rows is None):
            raise InputError("give either a class or the rows of a set to approximate")
        inside = self._marked(rows) if label is None else self.members(label)
        return approximations.approximate(self.granules(attributes), inside, self.counts, beta)

    def accuracy(self, attributes: Names = None, *, beta: float = 0.0) -> float | None:
        """Of the whole classification: the lower approximations' sizes over the upper ones'."""
        found = [self.approximate(label, attributes, beta=beta) for label in self.classes]
        possible = sum(int(self.counts[each.upper].sum()) for each in found)
        return self.positive_region(attributes, beta=beta) / possible if possible else None

    def positive_region(self, attributes: Names = None, *, beta: float = 0.0) -> int:
        """How many objects are in the lower approximation of some class."""
        sizes, tops = self._majorities(attributes)
        return int(sizes[lower(tops, sizes, beta)].sum())

    def dependency(self, attributes: Names = None, *, beta: float = 0.0) -> float:
        """γ, the quality of classification: the share of objects in the positive region."""
        return self.positive_region(attributes, beta=beta) / int(self.counts.sum())

    def dependency_curve(self, attributes: Names = None) -> list[tuple[Fraction, float]]:
        """Each β at which γ steps up, from 0, and γ from there on."""
        return approximations.dependency_curve(*self._majorities(attributes))

    def significance(self, attribute: str, *, beta: float = 0.0) -> float:
        """The fall in γ without the attribute. It can be negative where β > 0."""
        dropped = self._name(attribute)
        others = [name for name in self.columns if name != dropped]
        fall = self.positive_region(beta=beta) - self.positive_region(others, beta=beta)
        return fall / int(self.counts.sum())

    def dispensable(self, attributes: Names = None, *, beta: float = 0.0) -> list[str]:
        """Those of the attributes that can each be dropped, alone, with γ unchanged."""
        part = self.select(attributes)
        if beta == 0:
            return sorted(set(part.columns) - set(part.core()), key=part.attributes.index)
        return [name for name in part.columns if not part.significance(name, beta=beta)]

    def independent(self, attributes: Names = None, *, beta: float = 0.0) -> bool:
        """Whether none of the attributes is dispensable."""
        return not self.dispensable(attributes, beta=beta)

    def reduct(self, weights: Mapping[str, float] | None = None) -> list[str]:
        """One reduct at β = 0, found greedily. Prior weights default to 1; heavier is preferred."""
        chosen = reducts.greedy_reduct(
            self.codes(), self.outcomes(), counts=self.counts, weights=self._per_column(weights)
        )
        return [self.attributes[index] for index in sorted(chosen)]

    def reducts(
        self, *, beta: float = 0.0, limit: int = MAX_REDUCTS, progress: Progress = SILENT
    ) -> list[list[str]]:
        """Every set of attributes that has the γ of all, while no proper subset has."""
        approximations.check_beta(beta, allow_limit=True)
        codes, outcomes, names = self.codes(), self.outcomes(), self.attributes
        if beta == 0:
            found = all_reducts(codes, outcomes, limit, progress)
        else:
            found = all_beta_reducts(codes, outcomes, self.counts, beta, limit, progress)
        return [[names[index] for index in subset] for subset in found]

    def best_reduct(
        self,
        by: str = "size",
        values: Mapping[str, float] | None = None,
        *,
        beta: float = 0.0,
        among: Sequence[list[str]] | None = None,
        progress: Progress = SILENT,
    ) -> list[str]:
        """By fewest attributes, lowest total cost, fewest value combinations, or prior weight.

        `values` are the costs or the weights, 1 by default. `among` saves listing the reducts.
        """
        by, each = find_name(by, BEST_BY, "measure", "a best reduct"), self._per_column(values)
        value = dict(zip(self.columns, each, strict=True))
        lightest_first = sorted(range(len(each)), key=lambda index: (each[index], -index))
        if by == "weight" and beta == 0:
            kept = reducts.drop_in_turn(self.codes(), self.outcomes(), lightest_first)
            return [self.attributes[index] for index in sorted(kept)]
        measures: dict[str, Callable[[list[str]], list[Any]]] = {
            "size": lambda reduct: [len(reduct)],
            "cost": lambda reduct: [sum(Fraction(str(value[name])) for name in reduct)],
            "combinations": lambda reduct: [len(self._majorities(reduct)[0])],
            "weight": lambda reduct: [self.attributes[n] in reduct for n in lightest_first],
        }
        found = among or self.reducts(beta=beta, progress=progress)
        return min(
            progress.watch(found, "Comparing reducts", len(found), every=20), key=measures[by]
        )

    def core(self, *, beta: float = 0.0, progress: Progress = SILENT) -> list[str]:
        """The attributes that are in every reduct."""
        if beta:
            found = self.reducts(beta=beta, progress=progress)
            return [name for name in self.columns if all(name in reduct for reduct in found)]
        codes = self.codes()
        needed = needed_columns(codes, reducts.determined_outcomes(codes, self.outcomes()))
        return [self.attributes[index] for index in needed]

    def codes(self, attributes: Names = None) -> list[Array]:
        """Each attribute's values as small numbers. A missing value is a value of its own."""
        if not len(self):
            raise InputError("the table has no rows")
        names = self._names(attributes)
        for name in names:
            if name not in self._coded:
                codes = self.columns[name].codes()
                self._coded[name] = codes.astype(np.uint8 if codes.max() < 256 else np.int32)
        return [self._coded[name] for name in names]

    @cached_property
    def _coded(self) -> dict[str, Array]:
        return {}

    def _majorities(self, attributes: Names) -> tuple[Array, Array]:
        counts = None if (self.counts == 1).all() else self.counts
        return majorities(Keys.of(self.codes(attributes), len(self)), self.outcomes(), counts)

    def _marked(self, rows: Iterable[int] | Array | None) -> Array:
        chosen, inside = np.array(list(rows if rows is not None else ())), np.zeros(len(self), bool)
        try:
            inside[chosen if len(chosen) else []] = True
        except IndexError:
            raise InputError(
                f"the rows must be positions from 0 to {len(self) - 1}, or a flag for each row"
            ) from None
        return inside

    def _per_column(self, values: Mapping[str, float] | None) -> list[float]:
        given = {self._name(name): value for name, value in (values or {}).items()}
        return [given.get(name, 1.0) for name in self.columns]

    def _name(self, name: str) -> str:
        return find_name(name, self.columns, "attribute", "the table")

    def _names(self, attributes: Names) -> list[str]:
        names = [attributes] if isinstance(attributes, str) else attributes
        return self.attributes if names is None else [self._name(name) for name in names]
