"""The records of a model file, and the checks that a sound file passes.

docs/model-file.md describes the format. A field's name is its key in the file.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ...core.classes import Classes
from ...core.column import Category, spell
from ...core.rough.approximations import check_beta
from ...core.rules.deciding import DECIDING, Decider
from ...core.rules.rule import (
    LEAST_WEIGHT,
    MAX_ORDERED_CLASSES,
    MAX_RULES,
    MAX_WEIGHT,
    CategoryScale,
    Condition,
    Interval,
    NumericScale,
    Scale,
)
from ...errors import InputError
from ...spatial.grid import Grid
from ...spatial.kinds import Attribute, Raster
from ..table.presence import Presence
from .model import Record

_MAX_TABLE_CELLS = 100_000_000
"""The limit on rules times bins, which is the size of the table that matches them."""
_VOTES_LIMIT = 1000
_COUNT_LIMIT = 2**40
FORMAT_1_REACH = 0.02
"""The reach of a model file of format 1, which stores none. It must never change."""


@dataclass(frozen=True)
class StoredRule:
    """A rule, with its classes by label."""

    conditions: tuple[Condition, ...]
    decision: tuple[Category, ...]
    counts: tuple[int, ...]
    cf: float | None = None
    votes: int = 1
    weight: float | None = None
    overrides: bool = False


@dataclass(frozen=True)
class StoredSource:
    """A source, with its paths relative to the model file."""

    path: str | None
    bands: tuple[str, ...] = ()
    tiles: tuple[str, ...] = ()
    classes: Classes | None = None
    bad_bands: tuple[int, ...] = ()


@dataclass(frozen=True)
class StoredLabels:
    """The training data, with its paths relative to the model file."""

    path: str | None
    fields: tuple[str, ...]
    sample: int
    names: str | None = None
    presence: Presence | None = None
    mask: StoredSource | None = None
    tiles: tuple[str, ...] = ()


@dataclass(frozen=True)
class StoredModel:
    """A whole model file. The defaults are those of the formats that lacked a key."""

    format: str
    version: int
    target: str
    per: str
    beta: float
    classes: tuple[Category, ...]
    class_names: tuple[str, ...]
    class_totals: tuple[int, ...]
    sources: dict[str, StoredSource]
    attributes: tuple[Any, ...]
    reduct: tuple[str, ...]
    scales: dict[str, Scale]
    rules: tuple[StoredRule, ...]
    training: Record
    grid: Grid | None = None
    labels: StoredLabels | None = None
    decider: Decider = "first"
    reach: float = FORMAT_1_REACH

    def concluded_by(self, rule: StoredRule) -> tuple[int, ...]:
        """Return the positions of the classes that a rule concludes."""
        return tuple(code for code, label in enumerate(self.classes) if label in rule.decision)


def check_stored(stored: StoredModel, attributes: Sequence[Attribute]) -> None:
    """Refuse a model file whose parts do not fit together. `attributes` are its own, parsed."""
    check_beta(stored.beta)
    _require(stored.version >= 1 and stored.rules, "it has no rules, or no known version")
    _check_classes(stored)
    _check_attributes(stored, attributes)
    for name, scale in stored.scales.items():
        _require(_is_sound(scale), f"the scale of {name!r} is out of order")
    for name, source in stored.sources.items():
        _require(_is_legend(source.classes), f"the classes of {name!r} are not codes with names")
    _require(stored.reach > 0, "its reach is not above 0")
    votes = sum(rule.votes for rule in stored.rules)
    bins = sum(scale.size for scale in stored.scales.values())
    is_small_enough = votes * bins <= _MAX_TABLE_CELLS and len(stored.rules) <= MAX_RULES
    _require(is_small_enough, "it has too many rules and cuts")
    for number, rule in enumerate(stored.rules, 1):
        _check_rule(stored, rule, f"rule {number}")


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise InputError(problem)


def _check_classes(stored: StoredModel) -> None:
    size = len(stored.classes)
    spellings = set(map(spell, stored.classes))
    _require(
        len(spellings) == size == len(stored.class_totals), "its classes repeat or lack totals"
    )
    _require(len(stored.class_names) in (0, size), "its class names do not match its classes")


def _check_attributes(stored: StoredModel, attributes: Sequence[Attribute]) -> None:
    names = {attribute.name for attribute in attributes}
    _require(len(names) == len(attributes), "its attribute names repeat")
    read = {band for name, scale in stored.scales.items() for band in scale.pair or (name,)}
    _require(read <= set(stored.reduct) <= names, "its reduct or scales name an unknown attribute")
    for name, scale in stored.scales.items():
        bands = [stored.scales.get(band) for band in scale.pair]
        are_quantities = not any(isinstance(band, CategoryScale) for band in bands)
        is_a_pair = len(bands) == 2 and are_quantities and name not in names
        _require(is_a_pair or not bands, f"{name!r} is not a difference of two quantities")
    for attribute in attributes:
        sources = attribute.sources.values()
        are_known = all(isinstance(name, str) and name in stored.sources for name in sources)
        # A fitted model holds a raster as its bands.
        is_bound = are_known and not isinstance(attribute, Raster)
        _require(is_bound, f"{attribute.name!r} has no known source")


def _is_legend(classes: Classes | None) -> bool:
    if not classes:
        return True
    are_codes = all(type(label) is int for label in classes.labels)
    return are_codes and len(classes.given_names) == len(set(classes.labels)) == len(classes)


def _is_sound(scale: Scale) -> bool:
    if isinstance(scale, CategoryScale):
        size = len(scale.categories)
        return len(set(map(spell, scale.categories))) == size and len(scale.labels) in (0, size)
    return (
        len(scale.shares) == len(scale.cuts)
        and len(scale.labels) in (0, scale.known_bins)
        and all(low < high for low, high in pairwise(scale.cuts))
        and all(low <= high for low, high in pairwise((0, *scale.shares, 1)))
    )


def _check_rule(stored: StoredModel, rule: StoredRule, where: str) -> None:
    totals = stored.class_totals
    _require(_has_sound_decision(stored, rule), f"{where} concludes no known class")
    _require(0 < rule.votes < _VOTES_LIMIT, f"{where} has too many votes, or none")
    _require(_has_sound_weight(stored, rule), f"the weight of {where} is missing or out of range")
    _require(_counts_fit(rule.counts, totals), f"the counts of {where} do not fit the class totals")
    _require(
        rule.cf is None or (0 <= rule.cf <= 1 and not any(totals)),
        f"{where} states a CF that is not from 0 to 1, or beside counts",
    )
    tested = {condition.attribute for condition in rule.conditions}
    _require(0 < len(tested) == len(rule.conditions), f"{where} needs one condition an attribute")
    for condition in rule.conditions:
        _require(
            _is_on_scale(condition, stored.scales.get(condition.attribute)),
            f"the condition of {where} on {condition.attribute!r} is not on that attribute's scale",
        )


def _has_sound_weight(stored: StoredModel, rule: StoredRule) -> bool:
    if not DECIDING[stored.decider].weighted:
        return rule.weight is None and not rule.overrides
    if rule.weight is None:
        return rule.overrides
    return LEAST_WEIGHT <= rule.weight <= MAX_WEIGHT and not rule.overrides


def _has_sound_decision(stored: StoredModel, rule: StoredRule) -> bool:
    """Return whether a rule concludes one class or, of ordered ones, the lowest or the highest."""
    codes = stored.concluded_by(rule)
    if not codes or len(codes) != len(rule.decision):
        return False
    if not DECIDING[stored.decider].ordered:
        return len(codes) == 1
    size = len(stored.classes)
    at_most = tuple(range(len(codes)))
    at_least = tuple(range(size - len(codes), size))
    return codes in (at_most, at_least) and len(codes) < size <= MAX_ORDERED_CLASSES


def _counts_fit(counts: Sequence[int], totals: Sequence[int]) -> bool:
    if len(counts) != len(totals):
        return False
    pairs = zip(counts, totals, strict=True)
    return all(0 <= count <= total < _COUNT_LIMIT for count, total in pairs)


def _is_on_scale(condition: Condition, scale: Scale | None) -> bool:
    if isinstance(condition, Interval):
        cuts = [cut for cut in (condition.above, condition.at_most) if cut is not None]
        if not cuts or not isinstance(scale, NumericScale):
            return False
        return set(cuts) <= set(scale.cuts) and cuts == sorted(set(cuts))
    if not condition.values or not isinstance(scale, CategoryScale):
        return False
    return set(condition.values) <= set(scale.categories)
