"""From a knowledge table to its reduct and rules."""

import zlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..errors import NoRuleError
from ..progress import SILENT, Progress
from .columns import Array, Column
from .discretize import Bins
from .exact_rules import exact_rules
from .rules import CategoryScale, Rule, RuleSet, Scale
from .scales import condition_on, scales_of, used_scales
from .screening import choose_reduct, coarse_codes
from .search import Search, find_rules
from .settings import Settings
from .table import KnowledgeTable

_MARGIN_RULES = 1.75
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
    if settings.method != "covering":
        return exact_rules(table, settings, fixed, weights or {}, progress)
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
        raise NoRuleError(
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
        premise = tuple(
            condition_on(name, scales[name], np.flatnonzero(mask).tolist())
            for name, mask in each.term.items()
        )
        rules.append(Rule(number, premise, (each.code,), tuple(each.counts.tolist()), totals))
    learned = RuleSet(tuple(rules), table.classes, {}, settings.admissible_error)
    if settings.rules == "certain" and not (learned := learned.certain().renumbered()):
        raise NoRuleError("no rule is certain; raise beta, or keep the possible rules too")
    in_order = [name for name in table.columns if name in found.reduct]
    return in_order, replace(learned, scales=used_scales(learned, table, scales, fixed))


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
