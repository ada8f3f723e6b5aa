"""The textbook rule methods. They work on fixed bins, with one value to a condition."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ....errors import LimitError, NoRuleError
from ....progress import Progress
from ...binning.methods import for_exact_methods
from ...column import NO_CATEGORY, Column
from ...rough.approximate import approximate_reduct
from ...rough.table import KnowledgeTable
from ...rules.count import Objects
from ...rules.rule import MAX_RULES, Condition, NumericScale, Rule, RuleSet, Scale
from ...rules.scales import condition_on, scale_of, used_scales
from ..binned import Task
from ..covering.rank import most_useful
from ..rule_sets import of_asked_kind
from ..settings import Settings
from .lem2 import indispensable, lem2
from .wang_bian import seven_steps

Pair: TypeAlias = tuple[str, int]
"""An attribute and one of its bins."""

_MAX_LEM2_BITS = 4 << 30


class _Draft(NamedTuple):
    """A rule that is not yet counted: its conditions, and the position of its class."""

    pairs: tuple[Pair, ...]
    concludes: int


def exact_rules(table: KnowledgeTable, task: Task) -> tuple[list[str], RuleSet]:
    """Return the attributes that rules could use, and the rules, the most certain first."""
    settings = task.settings
    progress = task.progress
    table, breaks = for_exact_methods(table, task.bins)
    scales = {name: scale_of(table, name, breaks.get(name)) for name in table.columns}
    coded_columns = {name: _coded(column, scales[name]) for name, column in table.columns.items()}
    coded = replace(table, columns=coded_columns)
    objects = Objects(table)
    reduct = table.attributes
    if settings.method == "wang_bian":
        reduct, drafts = _wang_bian(coded, task)
    else:
        if settings.tolerance is not None:
            # With an empty reduct no rule could have a condition.
            reduct = approximate_reduct(coded, settings.tolerance, task.priors) or reduct
            coded = coded.select(reduct)
        is_lem2 = settings.method == "lem2"
        drafts = list(
            _lem2(coded, objects, settings, progress) if is_lem2 else _whole_granules(coded)
        )
    drafts = [draft for draft in dict.fromkeys(drafts) if draft.pairs]
    if len(drafts) > MAX_RULES:
        raise LimitError(
            f"{settings.method} gives {len(drafts):,} rules here, past the limit of "
            f"{MAX_RULES:,}; use fewer attributes or bins, or the default method"
        )

    counted = _counted(drafts, scales, objects, progress)
    if settings.method == "wang_bian":
        counted = _without_covered(counted, objects)
    supported = [rule for rule in counted if rule.support >= (settings.min_support or 1)]
    supported.sort(key=lambda rule: (-rule.certainty, -rule.support, rule.named, repr(rule)))
    rules = RuleSet(tuple(supported), table.classes, {}, settings.admissible_error)
    # LEM2's possible rules are those of the upper approximations, and some are certain too.
    if rules and (settings.method, settings.rules) != ("lem2", "possible"):
        rules = of_asked_kind(rules, settings)
    if settings.max_rules:
        supports = np.array([rule.support for rule in rules])
        classes = np.array([rule.named for rule in rules])
        rules = rules.picked(sorted(most_useful(supports, classes, settings.max_rules)))
    rules = rules.renumbered()
    if not rules:
        raise NoRuleError(f"{settings.method} finds no such rule; add attributes, or raise beta")
    return reduct, replace(rules, scales=used_scales(rules, table, scales, scales))


def _coded(column: Column, scale: Scale) -> Column:
    """Return a column's bins. A quantity with no cut can be in no condition, so it is blank."""
    uncut = isinstance(scale, NumericScale) and not scale.cuts
    return Column(scale.bins(column).astype(np.int32)).blank(column.missing | uncut)


def _counted(
    drafts: Sequence[_Draft], scales: Mapping[str, Scale], objects: Objects, progress: Progress
) -> list[Rule]:
    used_pairs = {pair for draft in drafts for pair in draft.pairs}
    conditions: dict[Pair, Condition] = {
        (name, value): condition_on(name, scales[name], [value]) for name, value in used_pairs
    }
    rules = []
    for draft in progress.watch(drafts, "Counting rules", len(drafts)):
        premise = tuple(conditions[pair] for pair in draft.pairs)
        counts = objects.counts(objects.meeting(premise))
        rules.append(Rule(0, premise, (draft.concludes,), counts, objects.totals))
    return rules


def _row_drafts(table: KnowledgeTable, chosen: Sequence[Sequence[str]]) -> Iterator[_Draft]:
    """Yield a rule for each row, from its known values of the attributes chosen for it."""
    values = {
        name: np.where(column.missing, NO_CATEGORY, column.values).tolist()
        for name, column in table.columns.items()
    }
    for row, (names, code) in enumerate(zip(chosen, table.outcomes().tolist(), strict=True)):
        known = [name for name in names if values[name][row] != NO_CATEGORY]
        yield _Draft(tuple((name, values[name][row]) for name in known), code)


def _whole_granules(table: KnowledgeTable) -> Iterator[_Draft]:
    merged = table.merged()
    return _row_drafts(merged, [merged.attributes] * len(merged))


def _without_covered(rules: Sequence[Rule], objects: Objects) -> list[Rule]:
    """Drop each certain rule whose rows the other certain ones all cover, the weakest first."""
    certain = [rule for rule in rules if rule.certainty == 1]
    certain.sort(key=lambda rule: (rule.support, -len(rule.conditions), repr(rule)))
    covers = [objects.meeting(rule.conditions) for rule in certain]
    kept = [certain[place] for place in indispensable(covers)]
    return [*kept, *(rule for rule in rules if rule.certainty != 1)]


def _wang_bian(table: KnowledgeTable, task: Task) -> tuple[list[str], list[_Draft]]:
    steps = seven_steps(table, task.priors, task.progress, task.settings.tolerance or 0)
    # With no consistent row the reduct is empty, yet possible rules need conditions.
    reduct = steps.reduct or table.attributes
    certain = _row_drafts(steps.consistent, [row.chosen or reduct for row in steps.rows])
    possible = _row_drafts(steps.inconsistent, [reduct] * len(steps.inconsistent))
    return reduct, [*certain, *possible]


def _lem2(
    table: KnowledgeTable, objects: Objects, settings: Settings, progress: Progress
) -> Iterator[_Draft]:
    blocks = _blocks(table, objects)
    names = table.attributes
    for code, label in enumerate(table.classes):
        approximation = table.approximate(label, beta=settings.admissible_error)
        regions = []
        if settings.rules != "possible":
            regions.append(approximation.lower)
        if settings.rules != "certain":
            regions.append(approximation.upper)
        concepts = [objects.marked(np.isin(np.arange(len(table)), rows)) for rows in regions]
        # The two approximations of a definable class are one concept.
        for concept in dict.fromkeys(concepts):
            for pairs in lem2(concept, blocks, progress):
                pairs.sort(key=lambda pair: names.index(pair[0]))
                yield _Draft(tuple(pairs), code)


def _blocks(table: KnowledgeTable, objects: Objects) -> dict[Pair, int]:
    """Return the set of objects that have each pair of an attribute and a known value."""
    known = {
        name: np.unique(column.values[~column.missing]).tolist()
        for name, column in table.columns.items()
    }
    pair_count = sum(len(values) for values in known.values())
    if pair_count * int(table.counts.sum()) > _MAX_LEM2_BITS:
        raise LimitError("LEM2 is limited to 4,000 million values times rows; use a sample")
    blocks = {}
    for name, column in table.columns.items():
        for value in known[name]:
            blocks[name, value] = objects.marked((column.values == value) & ~column.missing)
    return blocks
