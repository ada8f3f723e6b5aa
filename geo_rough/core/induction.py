"""From a knowledge table to its reduct and rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..progress import SILENT, Progress
from .approximations import check_beta
from .columns import Array
from .covering import Coverer, Goal, Term
from .cuts import candidate_cuts
from .discretize import Bins, resolve
from .rules import CategoryScale, Condition, Interval, NumericScale, OneOf, Rule, RuleSet, Scale
from .screening import working_reduct
from .table import KnowledgeTable

_WIDEST_BIN = 1 / 8


@dataclass(frozen=True)
class Settings:
    """How rules are learned. benchmarks/defaults.py cross-validates these values."""

    beta: float = 0.05
    min_support: int | None = None
    """By default it grows with the table: see `goal`."""
    coarse_bins: int = 7
    smoothing: float = 12.0
    breadth: float = 1.3
    parsimony: float = 0.01

    def __post_init__(self) -> None:
        check_beta(self.beta)
        if self.min_support is not None and self.min_support < 1:
            raise InputError(f"min_support must be 1 or more, not {self.min_support}")

    def goal(self, members: int, rows: int) -> Goal:
        # A share of the rows bounds the number of rules, and so keeps covering linear.
        usual = min(round(max(min(3, rows / 40), rows**0.5 / 10, rows / 1000)), members // 4)
        support = self.min_support or max(usual, 1)
        # Imagined rows must not outweigh the real ones of a textbook-sized table.
        smoothing = min(self.smoothing, rows / 50)
        return Goal(self.beta, support, members / rows, smoothing, self.breadth, self.parsimony)


@dataclass(frozen=True, eq=False)
class _Found:
    term: Term
    code: int
    rows: Array
    counts: Array

    @property
    def rank(self) -> float:
        """Certainty with Laplace's correction, so that 40 of 41 comes before 3 of 3."""
        return float((self.counts[self.code] + 2 / len(self.counts)) / (len(self.rows) + 2))


def induce(
    table: KnowledgeTable,
    settings: Settings = Settings(),
    *,
    bins: Mapping[str, Bins] | None = None,
    weights: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> tuple[list[str], RuleSet]:
    """The reduct, and rules on its attributes. Attributes in `bins` get no other cuts."""
    fixed = bins or {}
    # Ties are settled by name, so that the order of the columns does not matter.
    scales = {name: _scale(table, name, fixed.get(name)) for name in sorted(table.columns)}
    binned = {name: scale.bins(table.columns[name]) for name, scale in scales.items()}
    reduct = working_reduct(
        table,
        scales,
        binned,
        fixed=fixed,
        weights=weights or {},
        coarse_bins=settings.coarse_bins,
        progress=progress,
    )
    # RandomState's stream is frozen, so every NumPy gives the same model.
    objects = np.random.RandomState(0).permutation(np.repeat(np.arange(len(table)), table.counts))
    columns = {name: binned[name][objects] for name in reduct}
    decision = table.outcomes()[objects]
    found = _cover(columns, scales, decision, settings, progress) if reduct else []
    if not found:
        raise InputError(
            f"no rule can be learned: none of the attributes tells the classes of "
            f"{table.target!r} apart; add attributes, or lower min_support"
        )
    totals = tuple(np.bincount(decision).tolist())
    rules = []
    for number, each in enumerate(found, 1):
        conditions = [
            _condition(reduct[i], scales[reduct[i]], bins) for i, bins in each.term.items()
        ]
        counts = tuple(each.counts.tolist())
        rules.append(Rule(number, tuple(conditions), (each.code,), counts, totals))
    used = {
        name: _measured(scales[name], columns[name], conditions, keep_cuts=name in fixed)
        for name in reduct
        if (conditions := [c for rule in rules for c in rule.conditions if c.attribute == name])
    }
    in_order = [name for name in table.columns if name in reduct]
    return in_order, RuleSet(tuple(rules), table.classes, used, settings.beta)


def _scale(table: KnowledgeTable, name: str, choice: Bins | None) -> Scale:
    column = table.columns[name]
    if choice is not None:
        cuts, labels = resolve(choice, name, table).breaks, choice.labels
    elif column.categories is not None:
        return CategoryScale(column.categories)
    else:
        cuts, labels = candidate_cuts(column, table.outcomes()), ()
    known = column.values[~column.missing & np.isfinite(column.values)]
    low, high = (float(str(known.min())), float(str(known.max()))) if len(known) else (0.0, 0.0)
    return NumericScale(cuts, (), low, high, table.units.get(name, ""), labels)


def _cover(
    columns: Mapping[str, Array],
    scales: Mapping[str, Scale],
    decision: Array,
    settings: Settings,
    progress: Progress,
) -> list[_Found]:
    """Every class's terms, best first, without those that would hardly ever decide."""
    coverer = Coverer(
        list(columns.values()),
        [scales[name].size for name in columns],
        [isinstance(scales[name], NumericScale) for name in columns],
    )
    totals = np.bincount(decision)
    goals = [settings.goal(int(total), len(decision)) for total in totals]
    found = []
    for code, goal in enumerate(goals):
        for term, rows in coverer.cover(decision == code, goal):
            progress.report("Learning rules", totals[:code].sum() / len(decision))
            counts = np.bincount(decision[rows], minlength=len(totals))
            if counts[code] >= max(counts.max(), goal.min_support):
                found.append(_Found(term, code, rows.astype(np.int32), counts))
    progress.report("Learning rules", 1.0)
    undecided = np.ones(len(decision), bool)
    kept = []
    for each in sorted(found, key=lambda each: -each.rank):
        decides = np.bincount(decision[each.rows[undecided[each.rows]]], minlength=len(totals))
        if decides[each.code] >= max(decides.max(), (goals[each.code].min_support + 1) // 2):
            kept.append(each)
            undecided[each.rows] = False
    return kept


def _condition(name: str, scale: Scale, accepted: Array) -> Condition:
    inside = np.flatnonzero(accepted).tolist()
    if isinstance(scale, CategoryScale):
        return OneOf(name, tuple(scale.categories[index] for index in inside))
    edges = (None, *scale.cuts, None)
    return Interval(name, edges[inside[0]], edges[inside[-1] + 1])


def _measured(scale: Scale, bins: Array, conditions: list[Condition], *, keep_cuts: bool) -> Scale:
    """The scale with its shares, and only the cuts that rules use or that part a wide bin."""
    if isinstance(scale, CategoryScale):
        return scale
    below = np.cumsum(np.bincount(bins, minlength=scale.size)[:-1])
    used = {cut for c in conditions if isinstance(c, Interval) for cut in (c.above, c.at_most)}
    cuts, shares = [], [0.0]
    for cut, share in zip(scale.cuts, (below / below[-1]).tolist(), strict=False):
        if keep_cuts or cut in used or share - shares[-1] >= _WIDEST_BIN:
            cuts.append(cut)
            shares.append(round(share, 4))
    return replace(scale, cuts=tuple(cuts), shares=tuple(shares[1:]))
