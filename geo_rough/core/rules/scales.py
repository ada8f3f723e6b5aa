"""From a table's columns to the scales that rules are written on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...progress import Progress
from ...threads import map_large
from ..arrays import Array
from ..binning.cuts import candidate_cuts, known_values
from ..binning.methods import Bins, resolve
from ..column import Column
from ..rough.table import KnowledgeTable
from .differences import column_of, difference
from .rule import CategoryScale, Condition, Interval, NumericScale, OneOf, Rule, Scale

MAX_CATEGORIES = 50_000
_WIDEST_BIN = 1 / 8
"""The share of the training rows from which a bin is parted, so that gaps can be measured."""
_ENOUGH_ATTRIBUTES = 4
"""Rules on fewer attributes get finer bins, or their scores would have only a few steps."""
SHARE_DIGITS = 4
_ON_A_CUT = 2e-7


def scales_of(
    table: KnowledgeTable,
    fixed: Mapping[str, Bins],
    progress: Progress,
    quantile_cuts: Mapping[str, Sequence[float]] | None = None,
) -> dict[str, Scale]:
    """Return each attribute's scale. Those in `fixed` get the bins that it gives them.

    They are in the order of their names, which settles ties whatever the order of the columns.
    """
    names = sorted(table.columns)
    known = quantile_cuts or {}

    def scale(name: str) -> Scale:
        return scale_of(table, name, fixed.get(name), known.get(name))

    scales = map_large(scale, names, len(table))
    return dict(zip(names, progress.track("Choosing cuts", scales, len(names)), strict=True))


def scale_of(
    table: KnowledgeTable,
    name: str,
    choice: Bins | None,
    quantile_cuts: Sequence[float] | None = None,
) -> Scale:
    """Return an attribute's scale: the chosen bins, its categories, or its candidate cuts."""
    column = table.columns[name]
    if choice is not None:
        cuts = resolve(choice, name, table).breaks
        labels = choice.labels
    elif column.categories is not None:
        if len(column.categories) > MAX_CATEGORIES:
            raise InputError(
                f"{name!r} has more than {MAX_CATEGORIES:,} categories; "
                "leave it out, or use it as a quantity"
            )
        return CategoryScale(column.categories)
    else:
        cuts = candidate_cuts(column, table.outcomes(), quantile_cuts)
        labels = ()
    low, high = _value_range(column)
    return NumericScale(cuts, (), low, high, table.units.get(name, ""), labels)


def difference_scale(table: KnowledgeTable, first: str, second: str) -> NumericScale:
    """Return the scale of the normalized difference of two attributes."""
    column = difference(table.columns[first], table.columns[second])
    cuts = np.array(candidate_cuts(column, table.outcomes()))
    # A row right on a cut would fall on either side, by whether its bands are float32 or text.
    ordered = known_values(column)
    near = np.searchsorted(ordered, cuts + _ON_A_CUT) - np.searchsorted(ordered, cuts - _ON_A_CUT)
    clear_cuts = cuts[(near == 0) | (cuts == 0)]
    low, high = _value_range(column)
    return NumericScale(tuple(clear_cuts.tolist()), (), low, high, pair=(first, second))


def _value_range(column: Column) -> tuple[float, float]:
    known = column.values[~column.missing & np.isfinite(column.values)]
    if not len(known):
        return 0.0, 0.0
    # By way of its text, a float32 0.1 becomes 0.1 and not 0.10000000149.
    return float(str(known.min())), float(str(known.max()))


def condition_on(name: str, scale: Scale, bins: list[int]) -> Condition:
    """Return the condition that accepts these bins, which for a quantity are a run."""
    if isinstance(scale, CategoryScale):
        return OneOf(name, tuple(scale.categories[index] for index in bins))
    edges = (None, *scale.cuts, None)
    return Interval(name, edges[bins[0]], edges[bins[-1] + 1])


def conditions_by_attribute(rules: Iterable[Rule]) -> dict[str, set[Condition]]:
    """Return the conditions that the rules set on each attribute."""
    by_attribute: dict[str, set[Condition]] = {}
    for condition in {condition for rule in rules for condition in rule.conditions}:
        by_attribute.setdefault(condition.attribute, set()).add(condition)
    return by_attribute


def cuts_in(conditions: Iterable[Condition]) -> set[float]:
    """Return the ends of the intervals among the conditions."""
    cuts: set[float] = set()
    for condition in conditions:
        if isinstance(condition, Interval):
            cuts.update(end for end in (condition.above, condition.at_most) if end is not None)
    return cuts


def with_cuts_of(rules: Iterable[Rule], scales: Mapping[str, Scale]) -> dict[str, Scale]:
    """Return the scales with every cut that the rules use. A new cut drops the bins' names."""
    widened = dict(scales)
    for name, conditions in conditions_by_attribute(rules).items():
        scale = scales[name]
        if isinstance(scale, NumericScale):
            cuts = tuple(sorted({*scale.cuts, *cuts_in(conditions)}))
            labels = scale.labels if cuts == scale.cuts else ()
            widened[name] = replace(scale, cuts=cuts, labels=labels)
    return widened


def used_scales(
    rules: Iterable[Rule],
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    fixed: Collection[str],
) -> dict[str, Scale]:
    """Return the scales that the rules test, with shares. Those in `fixed` keep every cut."""
    tested = conditions_by_attribute(rules)
    widest = _WIDEST_BIN * min(len(tested) / _ENOUGH_ATTRIBUTES, 1)
    used = {}
    for name, scale in scales.items():
        if name not in tested:
            continue
        if isinstance(scale, NumericScale):
            kept = set(scale.cuts) if name in fixed else cuts_in(tested[name])
            bins = scale.bins(column_of(name, scale.pair, table.columns))
            scale = _measured(scale, bins, table.counts, kept, widest)
        used[name] = scale
    return used


def _measured(
    scale: NumericScale, bins: Array, counts: Array, kept: set[float], widest: float
) -> NumericScale:
    """Return the scale with shares, and with only the cuts that are kept or part a wide bin."""
    below = np.cumsum(np.bincount(bins, counts, scale.size)[: scale.known_bins])
    shares_below = (below / max(below[-1], 1)).tolist()
    cuts = []
    shares = []
    last_share = 0.0
    for cut, share in zip(scale.cuts, shares_below, strict=False):
        if cut in kept or share - last_share >= widest:
            last_share = round(share, SHARE_DIGITS)
            cuts.append(cut)
            shares.append(last_share)
    return replace(scale, cuts=tuple(cuts), shares=tuple(shares))
