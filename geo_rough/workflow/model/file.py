"""The model as one JSON file. docs/model-file.md describes the format."""

import json
import os
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...core.classes import Classes
from ...core.column import Category, spell
from ...core.rough.approximations import check_beta
from ...core.rules.rule import (
    FORMAT_1_REACH,
    MAX_ORDERED_CLASSES,
    MAX_RULES,
    CategoryScale,
    Condition,
    Decider,
    Interval,
    NumericScale,
    Rule,
    RuleSet,
    Scale,
)
from ...errors import InputError, ModelError
from ...names import find_name
from ...paths import FileReference, Tiles, files_in, read_text
from ...schema import build, to_data
from ...spatial.grid import Grid
from ...spatial.kinds import KINDS, Attribute, Raster, Slope
from ..output.checks import check_output
from ..output.staging import write_text
from ..table.presence import Presence
from .model import Labels, Model, Record, Source
from .rule_files import MAX_BYTES, load_rule_base

FORMAT, VERSION = "geo_rough model", 3
_MAX_TABLE_CELLS = 100_000_000


@dataclass(frozen=True)
class _StoredRule:
    conditions: tuple[Condition, ...]
    decision: tuple[Category, ...]
    counts: tuple[int, ...]
    cf: float | None = None
    votes: int = 1


@dataclass(frozen=True)
class _StoredSource:
    path: str | None
    bands: tuple[str, ...] = ()
    tiles: tuple[str, ...] = ()
    classes: Classes | None = None
    bad_bands: tuple[int, ...] = ()


@dataclass(frozen=True)
class _StoredLabels:
    path: str | None
    fields: tuple[str, ...]
    sample: int
    names: str | None = None
    presence: Presence | None = None
    mask: _StoredSource | None = None
    tiles: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Stored:
    format: str
    version: int
    target: str
    per: str
    beta: float
    classes: tuple[Category, ...]
    class_names: tuple[str, ...]
    class_totals: tuple[int, ...]
    sources: dict[str, _StoredSource]
    attributes: tuple[Any, ...]
    reduct: tuple[str, ...]
    scales: dict[str, Scale]
    rules: tuple[_StoredRule, ...]
    training: Record
    grid: Grid | None = None
    labels: _StoredLabels | None = None
    decider: Decider = "first"
    reach: float = FORMAT_1_REACH


def attribute_from(data: object, where: str) -> Attribute:
    """An attribute from its `kind` and options, as models and recipes write it."""
    options = dict(data) if isinstance(data, dict) else {}
    kind = options.pop(next((key for key in options if key.casefold() == "kind"), "kind"), None)
    if not isinstance(kind, str):
        raise InputError(f"{where} needs a 'kind', one of: {', '.join(KINDS)}")
    cls = KINDS[find_name(kind, KINDS, "kind", where)]
    if cls is Raster and "name" not in map(str.casefold, options):
        options["name"] = ""
    return build(cls, options, where)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    rules, labels = model.rules, model.labels
    target = check_output(path, (), model.references).path

    def stored_source(reference: object) -> _StoredSource:
        paths = [str(file.relative_to(target.resolve().parent)) for file in files_in(reference)]
        if isinstance(reference, Tiles):
            return _StoredSource(None, tiles=tuple(paths))
        return _StoredSource(paths[0] if paths else None)

    sources = {
        name: replace(
            stored_source(source.reference),
            bands=source.bands,
            classes=source.classes,
            bad_bands=source.bad_bands,
        )
        for name, source in model.sources.items()
    }
    origin = None
    if labels:
        mask = stored_source(labels.mask) if labels.masked else None
        layer = stored_source(labels.reference)
        origin = _StoredLabels(
            layer.path,
            labels.fields,
            labels.sample,
            labels.names,
            labels.presence,
            mask,
            layer.tiles,
        )
    stored = _Stored(
        format=FORMAT,
        version=VERSION,
        target=model.target,
        per=rules.row_name,
        beta=rules.beta,
        classes=rules.classes,
        class_names=rules.names,
        class_totals=rules[0].totals,
        sources=sources,
        attributes=tuple({"kind": a.kind, "name": a.name, **to_data(a)} for a in model.attributes),
        reduct=tuple(model.reduct),
        scales=dict(rules.scales),
        rules=tuple(
            _StoredRule(
                rule.conditions,
                tuple(rules.classes[c] for c in rule.concludes),
                rule.counts,
                rule.stated,
                rule.votes,
            )
            for rule in rules
        ),
        training=model.record,
        grid=model.grid,
        labels=origin,
        decider=rules.decider,
        reach=rules.reach,
    )
    write_text(target, _layout(to_data(stored)))


def _layout(data: dict[str, Any]) -> str:
    """JSON with a line for each rule, attribute, scale and source, so that diffs can be read."""

    def compact(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    entries = []
    for key, value in data.items():
        text = compact(value)
        if key in ("attributes", "rules"):
            text = "[\n    " + ",\n    ".join(map(compact, value)) + "\n  ]"
        elif key in ("sources", "scales") and value:
            lines = (f"{compact(name)}: {compact(item)}" for name, item in value.items())
            text = "{\n    " + ",\n    ".join(lines) + "\n  }"
        entries.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def load_model(path: str | os.PathLike[str]) -> Model:
    """A model file, or a text file of rules."""
    file = Path(path)
    text = read_text(file, limit=MAX_BYTES)
    if file.suffix.lower() != ".json" and not text.lstrip().startswith("{"):
        return load_rule_base(file)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ModelError(
            f"{file} is not a whole model file ({error}); fit the model again"
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ModelError(f"{file} is not a geo_rough model; learn rules, and save that model")
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise ModelError(
            f"{file} has format version {data['version']}, newer than this release's {VERSION}; "
            "upgrade geo_rough"
        )
    try:
        return _model(build(_Stored, data, "the model"), file.resolve().parent)
    except InputError as error:
        raise ModelError(
            f"{file} is damaged: {error}; restore it, or fit the model again"
        ) from None


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise InputError(problem)


def _model(stored: _Stored, folder: Path) -> Model:
    check_beta(stored.beta)
    classes = stored.classes
    _require(stored.version >= 1 and stored.rules, "it has no rules, or no known version")
    _require(
        len(set(map(spell, classes))) == len(classes) == len(stored.class_totals),
        "its classes repeat or lack totals",
    )
    _require(
        len(stored.class_names) in (0, len(classes)), "its class names do not match its classes"
    )
    attributes = tuple(
        attribute_from(data, f"attribute {n}") for n, data in enumerate(stored.attributes, 1)
    )
    if stored.version < 3:
        attributes = tuple(map(_with_heights_in_metres, attributes))
    names = [attribute.name for attribute in attributes]
    _require(len(set(names)) == len(names), "its attribute names repeat")
    _require(
        set(stored.scales) <= set(stored.reduct) <= set(names),
        "its reduct or scales name an unknown attribute",
    )
    for attribute in attributes:
        known = all(isinstance(s, str) and s in stored.sources for s in attribute.sources.values())
        _require(
            known and not isinstance(attribute, Raster), f"{attribute.name!r} has no known source"
        )
    for name, scale in stored.scales.items():
        _require(_is_sound(scale), f"the scale of {name!r} is out of order")
    for name, source in stored.sources.items():
        _require(_is_legend(source.classes), f"the classes of {name!r} are not codes with names")
    _require(stored.reach > 0, "its reach is not above 0")
    size = sum(rule.votes for rule in stored.rules) * sum(
        scale.size for scale in stored.scales.values()
    )
    _require(
        size <= _MAX_TABLE_CELLS and len(stored.rules) <= MAX_RULES,
        "it has too many rules and cuts",
    )
    rules = tuple(_rule(number, rule, stored) for number, rule in enumerate(stored.rules, 1))

    def located(place: _StoredSource | _StoredLabels | None) -> object:
        if place and place.tiles:
            return Tiles(tuple(FileReference.parse(path).under(folder) for path in place.tiles))
        return FileReference.parse(place.path).under(folder) if place and place.path else None

    sources = {
        name: Source(located(each), each.bands, each.classes, each.bad_bands)
        for name, each in stored.sources.items()
    }
    labels = None
    if origin := stored.labels:
        mask = located(origin.mask), origin.mask is not None
        labels = Labels(
            located(origin), origin.fields, origin.names, *mask, origin.sample, origin.presence
        )
    rule_set = RuleSet(
        rules,
        classes,
        stored.scales,
        stored.beta,
        stored.per,
        stored.class_names,
        stored.decider,
        stored.reach,
    )
    return Model(
        stored.target,
        attributes,
        list(stored.reduct),
        rule_set,
        sources,
        stored.training,
        stored.grid,
        labels,
    )


def _with_heights_in_metres(attribute: Attribute) -> Attribute:
    """The slopes of formats 1 and 2 did not take the unit of heights from the CRS."""
    return replace(attribute, unit_of_crs=False) if isinstance(attribute, Slope) else attribute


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
        and len(scale.labels) in (0, len(scale.cuts) + 1)
        and all(low < high for low, high in pairwise(scale.cuts))
        and all(low <= high for low, high in pairwise((0, *scale.shares, 1)))
    )


def _rule(number: int, rule: _StoredRule, stored: _Stored) -> Rule:
    where, totals = f"rule {number}", stored.class_totals
    codes = tuple(n for n, label in enumerate(stored.classes) if label in rule.decision)
    size, ordered = len(stored.classes), stored.decider == "dominance"
    unions = tuple(range(len(codes))), tuple(range(size - len(codes), size))
    _require(
        0 < len(codes) == len(rule.decision)
        and (
            codes in unions and len(codes) < size <= MAX_ORDERED_CLASSES
            if ordered
            else len(codes) == 1
        ),
        f"{where} concludes no known class",
    )
    _require(0 < rule.votes < 1000, f"{where} has too many votes, or none")
    _require(
        len(rule.counts) == len(totals)
        and all(
            0 <= count <= total < 2**40 for count, total in zip(rule.counts, totals, strict=True)
        ),
        f"the counts of {where} do not fit the class totals",
    )
    _require(
        rule.cf is None or (0 <= rule.cf <= 1 and not any(totals)),
        f"{where} states a CF that is not from 0 to 1, or beside counts",
    )
    tested = {condition.attribute for condition in rule.conditions}
    _require(0 < len(tested) == len(rule.conditions), f"{where} needs one condition an attribute")
    for condition in rule.conditions:
        fits = _fits(condition, stored.scales.get(condition.attribute))
        _require(
            fits,
            f"the condition of {where} on {condition.attribute!r} is not on that attribute's scale",
        )
    return Rule(number, rule.conditions, codes, rule.counts, totals, rule.cf, rule.votes)


def _fits(condition: Condition, scale: Scale | None) -> bool:
    if not isinstance(condition, Interval):
        return isinstance(scale, CategoryScale) and set() < set(condition.values) <= set(
            scale.categories
        )
    cuts = [cut for cut in (condition.above, condition.at_most) if cut is not None]
    return (
        isinstance(scale, NumericScale)
        and set() < set(cuts) <= set(scale.cuts)
        and cuts == sorted(set(cuts))
    )
