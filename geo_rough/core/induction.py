"""From a knowledge table to its reduct and rules."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..progress import SILENT, Progress
from .columns import Array, Column
from .cuts import candidate_cuts
from .discretize import Bins, resolve
from .rules import CategoryScale, Condition, Interval, NumericScale, OneOf, Rule, RuleSet, Scale
from .screening import choose_reduct, coarse_codes
from .search import Search, Settings, find_rules
from .table import KnowledgeTable

MOST_CATEGORIES = 50_000
_MARGIN_RULES = 1.75
_WIDEST_BIN = 1 / 8
_ROWS_TO_SHAKE, _FEWEST_CUTS_TO_SHAKE = 500, 8
_SEPARABLE_ERROR, _MARGIN_COST, _MARGIN_COST_OF_CLASS = 0.01, 0.002, 0.03


def induce(
    table: KnowledgeTable,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    *,
    bins: Mapping[str, Bins] | None = None,
    weights: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> tuple[list[str], RuleSet]:
    """The reduct, and rules on its attributes. Attributes in `bins` get no other cuts."""
    fixed = bins or {}
    scales = scales_of(table, fixed, progress)
    binned = {name: scale.bins(table.columns[name]) for name, scale in scales.items()}

    def search(seen: Mapping[str, Array]) -> Search:
        coarse = coarse_codes(table, scales, seen, fixed, settings.coarse_bins)
        reduct = choose_reduct(table, coarse, weights or {}, progress)
        return find_rules(
            table, {name: scales[name] for name in reduct}, seen, binned, settings, progress
        )

    found = search(binned)
    if not found.rules:
        raise InputError(
            f"no rule can be learned: none of the attributes tells the classes of "
            f"{table.target!r} apart; add attributes, or lower min_support"
        )
    sizes = np.bincount(table.outcomes(), table.counts).astype(int)
    # Tidy training polygons can be parted in many ways, some by a hair that new cells will cross.
    # Rules learned on shaken values need a margin. They are preferred if they fit about as well.
    if (
        settings.shake
        and found.errors.sum() <= _SEPARABLE_ERROR * sizes.sum()
        and len(table) >= _ROWS_TO_SHAKE
    ):
        shaken = {
            name: _shaken(table.columns[name], scale, binned[name], settings.shake)
            for name, scale in scales.items()
        }
        if _about_as_good(wide := search(shaken), found, sizes):
            found = wide
    rules, totals = [], tuple(sizes.tolist())
    for number, each in enumerate(found.rules, 1):
        premise = tuple(_condition(name, scales[name], mask) for name, mask in each.term.items())
        rules.append(Rule(number, premise, (each.code,), tuple(each.counts.tolist()), totals))
    used = {
        name: _measured(
            scales[name], binned[name], table.counts, conditions, keep_cuts=name in fixed
        )
        for name in found.reduct
        if (conditions := [c for rule in rules for c in rule.conditions if c.attribute == name])
    }
    in_order = [name for name in table.columns if name in found.reduct]
    return in_order, RuleSet(tuple(rules), table.classes, used, settings.beta)


def _about_as_good(new: Search, old: Search, sizes: Array) -> bool:
    """A sharp threshold has no margin, and shaking it only breaks its rule into pieces."""
    lost = new.errors - old.errors
    as_right = (
        lost.sum() <= _MARGIN_COST * sizes.sum() and (lost <= _MARGIN_COST_OF_CLASS * sizes).all()
    )
    return bool(as_right) and len(new.rules) <= _MARGIN_RULES * len(old.rules)


def _shaken(column: Column, scale: Scale, bins: Array, share: float) -> Array:
    """Bins after noise of a share of the spread. Categories, and few values, swap rows instead."""
    # The bins are the seed, so that twin attributes stay twins.
    random = np.random.RandomState(zlib.crc32(bins.tobytes()))
    if isinstance(scale, CategoryScale) or len(scale.cuts) < _FEWEST_CUTS_TO_SHAKE:
        return np.where(random.rand(len(bins)) < share / 2, random.permutation(bins), bins)
    values = column.floats().astype(np.float64)
    finite = values[np.isfinite(values)]
    spread = finite.clip(*np.quantile(finite, [0.01, 0.99])).std() if len(finite) else 0
    return scale.bins(Column(values + share * spread * random.standard_normal(len(values))))


def scales_of(
    table: KnowledgeTable, fixed: Mapping[str, Bins], progress: Progress
) -> dict[str, Scale]:
    """Ties are settled by name, so that the order of the columns does not matter."""
    names = progress.track("Choosing cuts", sorted(table.columns), len(table.columns))
    return {name: _scale(table, name, fixed.get(name)) for name in names}


def _scale(table: KnowledgeTable, name: str, choice: Bins | None) -> Scale:
    column = table.columns[name]
    if choice is not None:
        cuts, labels = resolve(choice, name, table).breaks, choice.labels
    elif column.categories is not None:
        if len(column.categories) > MOST_CATEGORIES:
            raise InputError(
                f"{name!r} has more than {MOST_CATEGORIES:,} categories; "
                "leave it out, or use it as a quantity"
            )
        return CategoryScale(column.categories)
    else:
        cuts, labels = candidate_cuts(column, table.outcomes()), ()
    known = column.values[~column.missing & np.isfinite(column.values)]
    low, high = (float(str(known.min())), float(str(known.max()))) if len(known) else (0.0, 0.0)
    return NumericScale(cuts, (), low, high, table.units.get(name, ""), labels)


def _condition(name: str, scale: Scale, accepted: Array) -> Condition:
    inside = np.flatnonzero(accepted).tolist()
    if isinstance(scale, CategoryScale):
        return OneOf(name, tuple(scale.categories[index] for index in inside))
    edges = (None, *scale.cuts, None)
    return Interval(name, edges[inside[0]], edges[inside[-1] + 1])


def _measured(
    scale: Scale, bins: Array, counts: Array, conditions: Sequence[Condition], *, keep_cuts: bool
) -> Scale:
    """The scale with its shares, and only the cuts that rules use or that part a wide bin."""
    if isinstance(scale, CategoryScale):
        return scale
    below = np.cumsum(np.bincount(bins, counts, scale.size)[:-1])
    used = {cut for c in conditions if isinstance(c, Interval) for cut in (c.above, c.at_most)}
    cuts, shares = [], [0.0]
    for cut, share in zip(scale.cuts, (below / below[-1]).tolist(), strict=False):
        if keep_cuts or cut in used or share - shares[-1] >= _WIDEST_BIN:
            cuts.append(cut)
            shares.append(round(share, 4))
    return replace(scale, cuts=tuple(cuts), shares=tuple(shares[1:]))
