"""The knowledge table: rows described by attributes, and a decision."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..errors import InputError, find_name
from . import approximations, reducts
from .approximations import Approximation
from .columns import Array, Category, Column, spell
from .granules import first_rows, granules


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

    def merged(self) -> Self:
        """Repeated rows as one, with their counts added."""
        group = granules([*self._codes(None), self.outcomes()], len(self))
        first = first_rows(group)
        order = np.argsort(first)
        counts = np.bincount(group, self.counts).astype(np.int64)
        return replace(self.take(first[order]), counts=counts[order])

    def outcomes(self) -> Array:
        """Each row's class number. Without a decision, each granule is a class of its own."""
        return self.granules() if self.decision is None else self.decision.values

    def granules(self, attributes: Iterable[str] | None = None) -> Array:
        """Each row's granule. Rows share one when they are equal on the attributes."""
        return granules(self._codes(attributes), len(self))

    def approximate(
        self, label: Category, attributes: Iterable[str] | None = None, *, beta: float = 0.0
    ) -> Approximation:
        """The lower and upper approximations of one class."""
        names = [spell(value) for value in self.classes]
        members = self.outcomes() == names.index(
            find_name(spell(label), names, "class", "the table")
        )
        return approximations.approximate(self.granules(attributes), members, self.counts, beta)

    def positive_region(self, attributes: Iterable[str] | None = None, *, beta: float = 0.0) -> int:
        """How many objects are in the lower approximation of some class."""
        return self._positive(self._codes(attributes), self.outcomes(), beta)

    def dependency(self, attributes: Iterable[str] | None = None, *, beta: float = 0.0) -> float:
        """γ: the share of objects in the positive region."""
        return self.positive_region(attributes, beta=beta) / int(self.counts.sum())

    def significance(self, attribute: str, *, beta: float = 0.0) -> float:
        """The fall in γ without the attribute. It can be negative where β > 0."""
        dropped = self._name(attribute)
        others = [name for name in self.columns if name != dropped]
        return self.dependency(beta=beta) - self.dependency(others, beta=beta)

    def reduct(self, weights: Mapping[str, float] | None = None) -> list[str]:
        """One reduct at β = 0, found greedily. Prior weights default to 1; heavier is preferred."""
        priors = {self._name(name): weight for name, weight in (weights or {}).items()}
        chosen = reducts.greedy_reduct(
            self._codes(None),
            self.outcomes(),
            counts=self.counts,
            weights=[priors.get(name, 1.0) for name in self.columns],
        )
        return [self.attributes[index] for index in sorted(chosen)]

    def reducts(self, *, beta: float = 0.0) -> list[list[str]]:
        """Every set of attributes that has the γ of all, while no proper subset has."""
        codes, outcomes = self._codes(None), self.outcomes()
        if beta == 0:
            found = reducts.all_reducts(codes, outcomes)
        else:
            whole = self._positive(codes, outcomes, beta)
            found = reducts.minimal_subsets(
                len(codes),
                lambda subset: self._positive([codes[i] for i in subset], outcomes, beta) == whole,
            )
        return [[self.attributes[index] for index in subset] for subset in found]

    def core(self, *, beta: float = 0.0) -> list[str]:
        """The attributes that are in every reduct."""
        if beta == 0:
            return [name for name in self.columns if self.significance(name) > 0]
        found = self.reducts(beta=beta)
        return [name for name in self.columns if all(name in reduct for reduct in found)]

    def _positive(self, codes: list[Array], outcomes: Array, beta: float) -> int:
        if not len(self):
            raise InputError("the table has no rows")
        granule = granules(codes, len(self))
        inside = approximations.positive_region(granule, outcomes, self.counts, beta)
        return int(self.counts[inside].sum())

    def _name(self, name: str) -> str:
        return find_name(name, self.columns, "attribute", "the table")

    def _codes(self, attributes: Iterable[str] | None) -> list[Array]:
        names = [attributes] if isinstance(attributes, str) else attributes
        chosen = self.columns if names is None else map(self._name, names)
        columns = (self.columns[name].codes() for name in chosen)
        return [
            codes.astype(np.uint8 if codes.max(initial=0) < 256 else np.int32) for codes in columns
        ]
