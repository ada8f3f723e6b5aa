"""The textbook rule methods. They work on fixed bins, with one value to a condition."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ....errors import LimitError, NoRuleError
from ....progress import Progress
from ...binning.methods import Bins, for_exact_methods
from ...column import Column
from ...rough.table import KnowledgeTable
from ...rules.count import Objects
from ...rules.rule import MAX_RULES, Condition, NumericScale, Rule, RuleSet, Scale
from ...rules.scales import condition_on, scale_of, used_scales
from ..settings import Settings
from .lem2 import lem2
from .wang_bian import seven_steps

Draft: TypeAlias = tuple[tuple[tuple[str, int], ...], int]
"""Pairs of an attribute and its bin, and a class."""

_MAX_LEM2_BITS = 4 << 30


def _drafts(table: KnowledgeTable, chosen: Sequence[Sequence[str]]) -> Iterator[Draft]:
    """For each row, its own known values of the attributes chosen for it."""
    values = {name: np.where(c.missing, -1, c.values).tolist() for name, c in table.columns.items()}
    for row, (names, code) in enumerate(zip(chosen, table.outcomes().tolist(), strict=True)):
        yield tuple((name, values[name][row]) for name in names if values[name][row] >= 0), code


def _whole_granules(table: KnowledgeTable) -> Iterator[Draft]:
    merged = table.merged()
    return _drafts(merged, [merged.attributes] * len(merged))


def _wang_bian(
    table: KnowledgeTable, weights: Mapping[str, float], progress: Progress
) -> tuple[list[str], list[Draft]]:
    steps = seven_steps(table, weights, progress)
    # With no consistent row the reduct is empty, yet possible rules need conditions.
    reduct = steps.reduct or table.attributes
    certain = _drafts(steps.consistent, [row.chosen or reduct for row in steps.rows])
    return reduct, [*certain, *_drafts(steps.inconsistent, [reduct] * len(steps.inconsistent))]


def _lem2(
    table: KnowledgeTable, objects: Objects, settings: Settings, progress: Progress
) -> Iterator[Draft]:
    known = {name: np.unique(c.values[~c.missing]).tolist() for name, c in table.columns.items()}
    if sum(map(len, known.values())) * int(table.counts.sum()) > _MAX_LEM2_BITS:
        raise LimitError("LEM2 is limited to 4,000 million values times rows; use a sample")
    blocks = {
        (name, value): objects.marked((column.values == value) & ~column.missing)
        for name, column in table.columns.items()
        for value in known[name]
    }
    for code, label in enumerate(table.classes):
        found = table.approximate(label, beta=settings.admissible_error)
        regions = {"certain": [found.lower], "possible": [found.upper]}
        chosen = regions.get(settings.rules, [found.lower, found.upper])
        for concept in {objects.marked(np.isin(np.arange(len(table)), r)): 0 for r in chosen}:
            for pairs in lem2(concept, blocks, progress):
                yield tuple(sorted(pairs, key=lambda p: table.attributes.index(p[0]))), code


def _coded(column: Column, scale: Scale) -> Column:
    """A quantity with no cut can be in no condition."""
    uncut = isinstance(scale, NumericScale) and not scale.cuts
    return Column(scale.bins(column).astype(np.int32)).blank(column.missing | uncut)


def exact_rules(
    table: KnowledgeTable,
    settings: Settings,
    bins: Mapping[str, Bins],
    weights: Mapping[str, float],
    progress: Progress,
) -> tuple[list[str], RuleSet]:
    """The attributes that rules could use, and the rules, the most certain first."""
    table, chosen = for_exact_methods(table, bins)
    scales = {name: scale_of(table, name, chosen.get(name)) for name in table.columns}
    coded = replace(table, columns={n: _coded(c, scales[n]) for n, c in table.columns.items()})
    objects, reduct = Objects(table), table.attributes
    if settings.method == "wang_bian":
        reduct, drafts = _wang_bian(coded, weights, progress)
    elif settings.method == "lem2":
        drafts = list(_lem2(coded, objects, settings, progress))
    else:
        drafts = list(_whole_granules(coded))
    drafts = [draft for draft in dict.fromkeys(drafts) if draft[0]]
    if len(drafts) > MAX_RULES:
        raise LimitError(
            f"{settings.method} gives {len(drafts):,} rules here, past the limit of "
            f"{MAX_RULES:,}; use fewer attributes or bins, or the default method"
        )
    conditions: dict[tuple[str, int], Condition] = {
        (name, value): condition_on(name, scales[name], [value])
        for name, value in {pair for pairs, _ in drafts for pair in pairs}
    }
    counted = []
    for pairs, code in progress.watch(drafts, "Counting rules", len(drafts)):
        premise = tuple(conditions[pair] for pair in pairs)
        counts = objects.counts(objects.meeting(premise))
        counted.append(Rule(0, premise, (code,), counts, objects.totals))
    counted = [rule for rule in counted if rule.support >= (settings.min_support or 1)]
    counted.sort(key=lambda rule: (-rule.cf, -rule.support))
    rules = RuleSet(tuple(counted), table.classes, {}, settings.admissible_error)
    rules = rules.certain() if settings.rules == "certain" else rules
    strongest = sorted(range(len(rules)), key=lambda place: -rules[place].support)
    rules = rules.picked(sorted(strongest[: settings.max_rules])).renumbered()
    if not rules:
        raise NoRuleError(f"{settings.method} finds no such rule; add attributes, or raise beta")
    return reduct, replace(rules, scales=used_scales(rules, table, scales, scales))
