"""The knowledge table, with its approximations, dependency, reducts and core.

The definitions are those of Pawlak (1991), and with an admissible error β those of Ziarko (1993).

References
----------
Pawlak, Z. (1991). Rough Sets: Theoretical Aspects of Reasoning about Data. Kluwer.

Ziarko, W. (1993). Variable precision rough set model. Journal of Computer and System Sciences 46.
"""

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
from .all_reducts import all_reducts
from .approximations import Approximation, lower
from .beta_reducts import all_beta_reducts
from .budget import MAX_REDUCTS
from .dispensable import core_columns, determined_outcomes, drop_in_turn
from .granules import Keys, first_rows, granules, majorities
from .greedy_reduct import greedy_reduct

Names: TypeAlias = Iterable[str] | None
"""Some attributes, or None for all."""

BEST_BY = ("size", "cost", "combinations", "weight")


def combined(columns: Sequence[Column]) -> Column:
    """Return several decision attributes as one, whose classes are their combinations."""
    if len(columns) == 1:
        return columns[0].as_categories()
    combination = granules([column.codes() for column in columns], len(columns[0]))
    examples = first_rows(combination)
    values = [column.take(examples).to_list() for column in columns]
    labels: list[str | None] = []
    for row in zip(*values, strict=True):
        labels.append(None if None in row else " & ".join(map(spell, row)))
    known = [label for label in labels if label is not None]
    if len(set(known)) < len(known):
        raise InputError("the decisions' values hold ' & ', which also joins them; replace it")
    return Column.coded(combination, labels)


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeTable:
    """Rows described by attributes, and a decision: Pawlak's decision table.

    The methods take values as they are, so discretize quantities first.

    Attributes
    ----------
    columns : mapping of str to Column
        The condition attributes, by name.
    decision : Column or None
        The class of each row. Without it, every granule is a class of its own.
    counts : ndarray
        How many objects each row stands for.
    target : str
        The name of the decision.
    units : mapping of str to str
        The unit of each attribute that has one.
    ids : ndarray or None
        The position of each row's feature in its layer, or -1.
    locations : ndarray or None
        The centre of each cell, or of each feature's bounding box, as x and y.
    crs : str or None
        The coordinate reference system of the locations.
    """

    columns: Mapping[str, Column]
    decision: Column | None
    counts: Array
    target: str = "class"
    units: Mapping[str, str] = field(default_factory=dict)
    ids: Array | None = None
    locations: Array | None = None
    crs: str | None = None

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"KnowledgeTable({len(self):,} rows, {len(self.columns)} attributes)"

    @property
    def attributes(self) -> list[str]:
        """The names of the condition attributes, in order."""
        return list(self.columns)

    @property
    def classes(self) -> tuple[Category, ...]:
        """The values of the decision, in order. A table without a decision has none."""
        if self.decision is None:
            return ()
        return self.decision.categories or ()

    def take(self, rows: Array) -> Self:
        """Return a table of some of the rows.

        Parameters
        ----------
        rows : ndarray
            Row positions from 0, or a flag for each row.

        Returns
        -------
        KnowledgeTable
            It keeps all the classes, even those that have no row left.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.take(table.members(["marsh", "wood"]))
        KnowledgeTable(2 rows, 3 attributes)
        """
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            decision=None if self.decision is None else self.decision.take(rows),
            counts=self.counts[rows],
            ids=None if self.ids is None else self.ids[rows],
            locations=None if self.locations is None else self.locations[rows],
        )

    def select(self, attributes: Names) -> Self:
        """Return a table with some of the attributes, and the same rows and decision.

        Parameters
        ----------
        attributes : str or iterable of str or None
            The attributes to keep, in the order to keep them. None keeps all.

        Returns
        -------
        KnowledgeTable

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.select(["road", "soil"]).attributes
        ['road', 'soil']
        """
        return replace(self, columns={name: self.columns[name] for name in self._names(attributes)})

    def without_decision(self) -> Self:
        """Return the table with no decision, which Pawlak calls an information system.

        Returns
        -------
        KnowledgeTable
            Each granule is a class of its own there, so its reducts keep all granules apart.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.without_decision().dependency()
        1.0
        """
        return replace(self, decision=None)

    def merged(self) -> Self:
        """Return the table with repeated rows merged into one, and their counts added.

        Returns
        -------
        KnowledgeTable
            The first of each set of rows that are equal on the attributes and the decision.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.merged().counts.tolist()
        [1, 2, 1]
        """
        group = granules([*self.codes(), self.outcomes()], len(self))
        first = first_rows(group)
        order = np.argsort(first)
        counts = np.bincount(group, self.counts).astype(np.int64)
        return replace(self.take(first[order]), counts=counts[order])

    def outcomes(self) -> Array:
        """Return the class of each row, as a number.

        Returns
        -------
        ndarray of int
            Positions in `classes`. Without a decision, these are the numbers of the granules.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.classes
        ('field', 'marsh')
        >>> table.outcomes().tolist()
        [1, 0, 0, 1]
        """
        return self.granules() if self.decision is None else self.decision.values

    def granules(self, attributes: Names = None) -> Array:
        """Return the granule of each row, as a number.

        Rows share a granule when they are equal, or indiscernible, on the attributes. A missing
        value is a value of its own.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.

        Returns
        -------
        ndarray of int
            Numbers from 0, with none left out.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.granules(["slope"]).tolist()
        [0, 0, 1]
        """
        return granules(self.codes(attributes), len(self))

    def partition(self, attributes: Names = None) -> list[list[int]]:
        """Return the granules, which are the classes of the indiscernibility relation.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.

        Returns
        -------
        list of list of int
            The row positions of each granule, in the order of their first rows.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.partition(["soil"])
        [[0], [1, 2]]
        """
        return sorted(rows.tolist() for rows in split_by(self.granules(attributes)))

    def members(self, labels: Category | Iterable[Category]) -> Array:
        """Return which rows are of a class, or of any of several.

        Parameters
        ----------
        labels : str or number or iterable of these
            The class or classes.

        Returns
        -------
        ndarray of bool
            A flag for each row.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.members("marsh").tolist()
        [True, False, False, True]
        """
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            labels = [labels]
        classes = Classes(self.classes)
        codes = [classes.position(label, "the table") for label in labels]
        return np.isin(self.outcomes(), codes)

    def approximate(
        self,
        label: Category | Iterable[Category] | None = None,
        attributes: Names = None,
        *,
        rows: Iterable[int] | Array | None = None,
        beta: float = 0.0,
    ) -> Approximation:
        """Return the lower and upper approximations of a class, or of any set of rows.

        The lower approximation holds the granules that lie within the set, and the upper one
        those that meet it (Pawlak 1982). With β, a share β of a granule's objects may be on the
        wrong side (Ziarko 1993).

        Parameters
        ----------
        label : str or number or iterable of these, optional
            The class to approximate, or several classes as one set.
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.
        rows : iterable of int or of bool, optional
            The set to approximate in place of a class: row positions, or a flag for each row.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        Approximation
            The regions, as row positions, and the measures of the set's roughness.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> marsh = table.approximate("marsh")
        >>> marsh.lower.tolist()
        [0]
        >>> marsh.upper.tolist()
        [0, 1, 2, 3]
        >>> table.approximate("marsh", beta=0.4).kind
        'definable'
        """
        if label is not None and rows is None:
            members = self.members(label)
        elif label is None and rows is not None:
            members = self._as_flags(rows)
        else:
            raise InputError("give either a class or the rows of a set to approximate")
        return approximations.approximate(self.granules(attributes), members, self.counts, beta)

    def accuracy(self, attributes: Names = None, *, beta: float = 0.0) -> float | None:
        """Return the accuracy with which the whole classification is approximated.

        It is the total size of the classes' lower approximations over that of their upper ones
        (Pawlak 1991).

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        float or None
            A share from 0 to 1, or None where every upper approximation is empty.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> round(table.accuracy(), 3)
        0.143
        """
        upper_sizes = 0
        for label in self.classes:
            upper = self.approximate(label, attributes, beta=beta).upper
            upper_sizes += int(self.counts[upper].sum())
        if not upper_sizes:
            return None
        return self.positive_region(attributes, beta=beta) / upper_sizes

    def positive_region(self, attributes: Names = None, *, beta: float = 0.0) -> int:
        """Return the size of the positive region, which joins the classes' lower approximations.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        int
            The number of objects whose class the attributes decide.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.positive_region()
        1
        """
        sizes, largest = self._majorities(attributes)
        return int(sizes[lower(largest, sizes, beta)].sum())

    def dependency(self, attributes: Names = None, *, beta: float = 0.0) -> float:
        """Return γ, the degree to which the decision depends on the attributes.

        It is the share of all objects that are in the positive region, and is also called the
        quality of classification (Pawlak 1991; with β, Ziarko 1993).

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        float
            A share from 0 to 1. It is 1 where the attributes decide every object's class.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.dependency()
        0.25
        >>> table.dependency(beta=0.4)
        1.0
        """
        return self.positive_region(attributes, beta=beta) / int(self.counts.sum())

    def dependency_curve(self, attributes: Names = None) -> list[tuple[Fraction, float]]:
        """Return the dependency γ as a step function of the admissible error β.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.

        Returns
        -------
        list of (fractions.Fraction, float)
            Each β at which γ steps up, from 0, and γ from there on.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.dependency_curve()
        [(Fraction(0, 1), 0.25), (Fraction(1, 3), 1.0)]
        """
        sizes, largest = self._majorities(attributes)
        return approximations.dependency_curve(sizes, largest)

    def significance(self, attribute: str, *, beta: float = 0.0) -> float:
        """Return how far the dependency γ falls without one attribute.

        Parameters
        ----------
        attribute : str
            The attribute to leave out.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        float
            γ of all attributes, less γ of the others. It can be negative where β > 0.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> round(table.significance("soil"), 3)
        0.667
        >>> table.significance("road")
        0.0
        """
        dropped = self._name(attribute)
        others = [name for name in self.columns if name != dropped]
        fall = self.positive_region(beta=beta) - self.positive_region(others, beta=beta)
        return fall / int(self.counts.sum())

    def dispensable(self, attributes: Names = None, *, beta: float = 0.0) -> list[str]:
        """Return the attributes that can each be dropped, alone, with the dependency unchanged.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        list of str
            Dropping two of them together may still change the dependency.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.dispensable()
        ['slope', 'road']
        """
        selected = self.select(attributes)
        if beta == 0:
            core = selected.core()
            return [name for name in selected.columns if name not in core]
        return [name for name in selected.columns if selected.significance(name, beta=beta) == 0]

    def independent(self, attributes: Names = None, *, beta: float = 0.0) -> bool:
        """Return whether none of the attributes is dispensable.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.
        beta : float, default 0
            The admissible error, from 0 to 0.5.

        Returns
        -------
        bool

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.independent()
        False
        >>> table.independent(["soil", "road"])
        True
        """
        return not self.dispensable(attributes, beta=beta)

    def reduct(self, weights: Mapping[str, float] | None = None) -> list[str]:
        """Return one reduct at β = 0, found greedily.

        A reduct is a set of attributes that has the dependency of all attributes, while no proper
        subset of it has (Pawlak 1991). This one is quick to find, but may not be the smallest.

        Parameters
        ----------
        weights : mapping of str to float, optional
            Prior weights, which are 1 by default. An attribute is kept only if heavier ones
            cannot do its work.

        Returns
        -------
        list of str
            The attributes, in the table's order.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.reduct()
        ['soil', 'slope']
        >>> table.reduct({"road": 2})
        ['soil', 'road']
        """
        chosen = greedy_reduct(
            self.codes(), self.outcomes(), counts=self.counts, weights=self._per_column(weights)
        )
        return self._names_at(chosen)

    def reducts(
        self,
        *,
        beta: float = 0.0,
        tolerance: float = 0.0,
        limit: int = MAX_REDUCTS,
        progress: Progress = SILENT,
    ) -> list[list[str]]:
        """Return every set of attributes that has the dependency of all, while no subset has.

        Where β > 0 this is stricter than Ziarko (1993), who drops one attribute at a time.

        Parameters
        ----------
        beta : float, default 0
            The admissible error, from 0 to 0.5.
        tolerance : float, default 0
            How far their dependency may be from that of all attributes.
        limit : int, default 1,000,000
            The greatest number of reducts to accept.
        progress : Progress, optional
            Shows how far the search is, and can cancel it.

        Returns
        -------
        list of list of str
            All the reducts, the smallest first.

        Raises
        ------
        LimitError
            If there are too many reducts, or the search would take too long. It never returns
            part of the list.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.reducts()
        [['soil', 'slope'], ['soil', 'road']]
        """
        approximations.check_beta(beta, allow_limit=True)
        codes = self.codes()
        outcomes = self.outcomes()
        if beta == 0 and tolerance == 0:
            reducts = all_reducts(codes, outcomes, limit, progress)
        else:
            reducts = all_beta_reducts(
                codes, outcomes, self.counts, beta, limit, progress, tolerance
            )
        names = self.attributes
        return [[names[index] for index in reduct] for reduct in reducts]

    def best_reduct(
        self,
        by: str = "size",
        values: Mapping[str, float] | None = None,
        *,
        beta: float = 0.0,
        among: Sequence[list[str]] | None = None,
        progress: Progress = SILENT,
    ) -> list[str]:
        """Return the reduct that is best by one measure.

        Parameters
        ----------
        by : {"size", "cost", "combinations", "weight"}, default "size"
            The best reduct has the fewest attributes, the lowest total cost, or the fewest
            combinations of values. By prior weight, it is the one that does without the lightest
            attributes (Wang and Bian 2004).
        values : mapping of str to float, optional
            The attributes' costs or weights, which are 1 by default.
        beta : float, default 0
            The admissible error, from 0 to 0.5.
        among : sequence of list of str, optional
            The result of `reducts`, if you have it, which saves listing them again.
        progress : Progress, optional
            Shows how far the search is, and can cancel it.

        Returns
        -------
        list of str
            The attributes, in the table's order.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.best_reduct("cost", {"slope": 5, "road": 2})
        ['soil', 'road']
        """
        by = find_name(by, BEST_BY, "measure", "a best reduct")
        numbers = self._per_column(values)
        names = self.attributes
        lightest_first = sorted(range(len(names)), key=lambda index: (numbers[index], -index))
        if by == "weight" and beta == 0 and not among:
            codes = self.codes()
            outcomes = determined_outcomes(codes, self.outcomes())
            return self._names_at(drop_in_turn(codes, outcomes, lightest_first))
        costs = dict(zip(names, numbers, strict=True))

        def total_cost(reduct: list[str]) -> Any:
            return sum(Fraction(str(costs[name])) for name in reduct)

        def granule_count(reduct: list[str]) -> int:
            sizes, _ = self._majorities(reduct)
            return len(sizes)

        def light_attributes(reduct: list[str]) -> list[bool]:
            return [names[index] in reduct for index in lightest_first]

        measures: dict[str, Callable[[list[str]], Any]] = {
            "size": len,
            "cost": total_cost,
            "combinations": granule_count,
            "weight": light_attributes,
        }
        reducts = among or self.reducts(beta=beta, progress=progress)
        watched = progress.watch(reducts, "Comparing reducts", len(reducts), every=20)
        return min(watched, key=measures[by])

    def core(self, *, beta: float = 0.0, progress: Progress = SILENT) -> list[str]:
        """Return the core: the attributes that are in every reduct (Pawlak 1991).

        Parameters
        ----------
        beta : float, default 0
            The admissible error, from 0 to 0.5. Above 0, all reducts have to be listed, so the
            limits of `reducts` apply.
        progress : Progress, optional
            Shows how far the search is, and can cancel it.

        Returns
        -------
        list of str
            The attributes, in the table's order.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay"]})
        >>> plots["slope"] = ["flat", "flat", "steep"]
        >>> plots["road"] = ["near", "near", "far"]
        >>> plots["cover"] = ["marsh", "field", "wood"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.core()
        ['soil']
        """
        if beta:
            reducts = self.reducts(beta=beta, progress=progress)
            return [name for name in self.columns if all(name in reduct for reduct in reducts)]
        codes = self.codes()
        outcomes = determined_outcomes(codes, self.outcomes())
        return self._names_at(core_columns(codes, outcomes))

    def codes(self, attributes: Names = None) -> list[Array]:
        """Return each attribute's values as small whole numbers.

        Parameters
        ----------
        attributes : str or iterable of str, optional
            The attributes to use. By default, all are used.

        Returns
        -------
        list of ndarray
            An array for each attribute. Equal values have equal codes, and a missing value has
            a code of its own.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas as pd
        >>> plots = pd.DataFrame({"soil": ["peat", "clay", "clay", "clay"]})
        >>> plots["cover"] = ["marsh", "field", "field", "marsh"]
        >>> table = gr.KnowledgeTable.from_frame(plots, target="cover")
        >>> table.codes(["soil"])
        [array([1, 0, 0, 0], dtype=uint8)]
        """
        if not len(self):
            raise InputError("the table has no rows")
        names = self._names(attributes)
        for name in names:
            if name not in self._code_cache:
                codes = self.columns[name].codes()
                self._code_cache[name] = codes.astype(np.uint8 if codes.max() < 256 else np.int32)
        return [self._code_cache[name] for name in names]

    @cached_property
    def _code_cache(self) -> dict[str, Array]:
        return {}

    def _majorities(self, attributes: Names) -> tuple[Array, Array]:
        counts = None if (self.counts == 1).all() else self.counts
        keys = Keys.of(self.codes(attributes), len(self))
        return majorities(keys, self.outcomes(), counts)

    def _as_flags(self, rows: Iterable[int] | Array) -> Array:
        chosen = np.array(list(rows))
        flags = np.zeros(len(self), bool)
        if not len(chosen):
            return flags
        try:
            flags[chosen] = True
        except IndexError:
            raise InputError(
                f"the rows must be positions from 0 to {len(self) - 1}, or a flag for each row"
            ) from None
        return flags

    def _per_column(self, values: Mapping[str, float] | None) -> list[float]:
        """Return a weight or a cost for each attribute, which is 1 where none is given."""
        by_name = {self._name(name): value for name, value in (values or {}).items()}
        return [by_name.get(name, 1.0) for name in self.columns]

    def _name(self, name: str) -> str:
        return find_name(name, self.columns, "attribute", "the table")

    def _names(self, attributes: Names) -> list[str]:
        if attributes is None:
            return self.attributes
        if isinstance(attributes, str):
            return [self._name(attributes)]
        return [self._name(name) for name in attributes]

    def _names_at(self, positions: Iterable[int]) -> list[str]:
        names = self.attributes
        return [names[index] for index in sorted(positions)]
