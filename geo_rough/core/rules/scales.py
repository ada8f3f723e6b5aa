"""From a table's columns to the scales that rules are written on."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...progress import Progress
from ...threads import map_large
from ..arrays import Array
from ..binning.cuts import candidate_cuts
from ..binning.methods import Bins, resolve
from ..rough.table import KnowledgeTable
from .rule import CategoryScale, Condition, Interval, NumericScale, OneOf, Rule, Scale

MAX_CATEGORIES = 50_000
_WIDEST_BIN = 1 / 8


def scales_of(
    table: KnowledgeTable, fixed: Mapping[str, Bins], progress: Progress
) -> dict[str, Scale]:
    """Ties are settled by name, so that the order of the columns does not matter."""
    names = sorted(table.columns)
    found = map_large(lambda name: scale_of(table, name, fixed.get(name)), names, len(table))
    return dict(zip(names, progress.track("Choosing cuts", found, len(names)), strict=True))


def scale_of(table: KnowledgeTable, name: str, choice: Bins | None) -> Scale:
    column = table.columns[name]
    if choice is not None:
        cuts, labels = resolve(choice, name, table).breaks, choice.labels
    elif column.categories is not None:
        if len(column.categories) > MAX_CATEGORIES:
            raise InputError(
                f"{name!r} has more than {MAX_CATEGORIES:,} categories; "
                "leave it out, or use it as a quantity"
            )
        return CategoryScale(column.categories)
    else:
        cuts, labels = candidate_cuts(column, table.outcomes()), ()
    known = column.values[~column.missing & np.isfinite(column.values)]
    low, high = (float(str(known.min())), float(str(known.max()))) if len(known) else (0.0, 0.0)
    return NumericScale(cuts, (), low, high, table.units.get(name, ""), labels)


def condition_on(name: str, scale: Scale, bins: list[int]) -> Condition:
    """The condition that accepts these bins, which for a quantity are a run."""
    if isinstance(scale, CategoryScale):
        return OneOf(name, tuple(scale.categories[index] for index in bins))
    edges = (None, *scale.cuts, None)
    return Interval(name, edges[bins[0]], edges[bins[-1] + 1])


def conditions_by_attribute(rules: Iterable[Rule]) -> dict[str, set[Condition]]:
    found: dict[str, set[Condition]] = {}
    for condition in {condition for rule in rules for condition in rule.conditions}:
        found.setdefault(condition.attribute, set()).add(condition)
    return found


def cuts_in(conditions: Iterable[Condition]) -> set[float]:
    ends = (end for c in conditions if isinstance(c, Interval) for end in (c.above, c.at_most))
    return {end for end in ends if end is not None}


def with_cuts_of(rules: Iterable[Rule], scales: Mapping[str, Scale]) -> dict[str, Scale]:
    """The scales with every cut that the rules use. Bin names do not survive a new cut."""
    widened = dict(scales)
    for name, conditions in conditions_by_attribute(rules).items():
        if isinstance(scale := scales[name], NumericScale):
            cuts = tuple(sorted({*scale.cuts, *cuts_in(conditions)}))
            widened[name] = replace(scale, cuts=cuts, labels=scale.labels * (cuts == scale.cuts))
    return widened


def used_scales(
    rules: Iterable[Rule],
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    fixed: Collection[str],
) -> dict[str, Scale]:
    """The scales that the rules test, with their shares. Those in `fixed` keep every cut."""
    tested, used = conditions_by_attribute(rules), {}
    for name, scale in scales.items():
        if name in tested and isinstance(scale, NumericScale):
            kept = set(scale.cuts) if name in fixed else cuts_in(tested[name])
            scale = _measured(scale, scale.bins(table.columns[name]), table.counts, kept)
        if name in tested:
            used[name] = scale
    return used


def _measured(scale: NumericScale, bins: Array, counts: Array, kept: set[float]) -> NumericScale:
    """With only the cuts that are kept or that part a wide bin."""
    below = np.cumsum(np.bincount(bins, counts, scale.size)[:-1])
    cuts, shares = [], [0.0]
    for cut, share in zip(scale.cuts, (below / max(below[-1], 1)).tolist(), strict=False):
        if cut in kept or share - shares[-1] >= _WIDEST_BIN:
            cuts.append(cut)
            shares.append(round(share, 4))
    return replace(scale, cuts=tuple(cuts), shares=tuple(shares[1:]))
