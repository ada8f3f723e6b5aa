"""Saving a model as one JSON file, and loading it."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.rules.rule import Rule, RuleSet
from ...errors import InputError, ModelError
from ...names import find_name
from ...paths import FileReference, Tiles, files_in, read_text
from ...schema import build, to_data
from ...spatial.kinds import KINDS, Attribute, Raster, Slope
from ..output.checks import check_output
from ..output.staging import write_text
from .model import Labels, Model, Source
from .rule_files import MAX_BYTES, load_rule_base
from .stored import StoredLabels, StoredModel, StoredRule, StoredSource, check_stored

FORMAT = "geo_rough model"
VERSION = 3


def attribute_from(data: object, where: str) -> Attribute:
    """Build an attribute from its `kind` and options, as models and recipes write it."""
    options = dict(data) if isinstance(data, dict) else {}
    kind_key = next((key for key in options if key.casefold() == "kind"), "kind")
    kind = options.pop(kind_key, None)
    if not isinstance(kind, str):
        raise InputError(f"{where} needs a 'kind', one of: {', '.join(KINDS)}")
    cls = KINDS[find_name(kind, KINDS, "kind", where)]
    if cls is Raster and "name" not in map(str.casefold, options):
        options["name"] = ""
    return build(cls, options, where)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model file. The paths in it are relative to its own folder."""
    target = check_output(path, (), model.references).path
    stored = _stored_model(model, target.resolve().parent)
    write_text(target, _layout(to_data(stored)))


def _stored_model(model: Model, folder: Path) -> StoredModel:
    rules = model.rules
    attributes = tuple(
        {"kind": attribute.kind, "name": attribute.name, **to_data(attribute)}
        for attribute in model.attributes
    )
    return StoredModel(
        format=FORMAT,
        version=VERSION,
        target=model.target,
        per=rules.row_name,
        beta=rules.beta,
        classes=rules.classes,
        class_names=rules.names,
        class_totals=rules[0].totals,
        sources={name: _stored_source(source, folder) for name, source in model.sources.items()},
        attributes=attributes,
        reduct=tuple(model.reduct),
        scales=dict(rules.scales),
        rules=tuple(_stored_rule(rule, rules) for rule in rules),
        training=model.record,
        grid=model.grid,
        labels=_stored_labels(model.labels, folder) if model.labels else None,
        decider=rules.decider,
        reach=rules.reach,
    )


def _stored_rule(rule: Rule, rules: RuleSet) -> StoredRule:
    decision = tuple(rules.classes[code] for code in rule.concludes)
    return StoredRule(
        rule.conditions, decision, rule.counts, rule.stated, rule.votes, rule.weight, rule.overrides
    )


def _stored_paths(reference: object, folder: Path) -> StoredSource:
    paths = [str(file.relative_to(folder)) for file in files_in(reference)]
    if isinstance(reference, Tiles):
        return StoredSource(None, tiles=tuple(paths))
    return StoredSource(paths[0] if paths else None)


def _stored_source(source: Source, folder: Path) -> StoredSource:
    paths = _stored_paths(source.reference, folder)
    return replace(paths, bands=source.bands, classes=source.classes, bad_bands=source.bad_bands)


def _stored_labels(labels: Labels, folder: Path) -> StoredLabels:
    layer = _stored_paths(labels.reference, folder)
    return StoredLabels(
        path=layer.path,
        fields=labels.fields,
        sample=labels.sample,
        names=labels.names,
        presence=labels.presence,
        mask=_stored_paths(labels.mask, folder) if labels.masked else None,
        tiles=layer.tiles,
    )


def _layout(data: dict[str, Any]) -> str:
    """Return JSON with a line for each rule, attribute, scale and source, for readable diffs."""

    def compact(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    entries = []
    for key, value in data.items():
        if key in ("attributes", "rules"):
            text = "[\n    " + ",\n    ".join(map(compact, value)) + "\n  ]"
        elif key in ("sources", "scales") and value:
            lines = (f"{compact(name)}: {compact(item)}" for name, item in value.items())
            text = "{\n    " + ",\n    ".join(lines) + "\n  }"
        else:
            text = compact(value)
        entries.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model file, or a text file of rules."""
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
        return _model(build(StoredModel, data, "the model"), file.resolve().parent)
    except InputError as error:
        raise ModelError(
            f"{file} is damaged: {error}; restore it, or fit the model again"
        ) from None


def _model(stored: StoredModel, folder: Path) -> Model:
    attributes = _attributes(stored)
    check_stored(stored, attributes)
    return Model(
        target=stored.target,
        attributes=attributes,
        reduct=list(stored.reduct),
        rules=_rule_set(stored),
        sources={name: _source(source, folder) for name, source in stored.sources.items()},
        record=stored.training,
        grid=stored.grid,
        labels=_labels(stored.labels, folder) if stored.labels else None,
    )


def _attributes(stored: StoredModel) -> tuple[Attribute, ...]:
    attributes = []
    for number, data in enumerate(stored.attributes, 1):
        attribute = attribute_from(data, f"attribute {number}")
        # The slopes of formats 1 and 2 did not take the unit of heights from the CRS.
        if stored.version < 3 and isinstance(attribute, Slope):
            attribute = replace(attribute, unit_of_crs=False)
        attributes.append(attribute)
    return tuple(attributes)


def _rule_set(stored: StoredModel) -> RuleSet:
    rules = tuple(
        Rule(
            id=number,
            conditions=rule.conditions,
            concludes=stored.concluded_by(rule),
            counts=rule.counts,
            totals=stored.class_totals,
            stated=rule.cf,
            votes=rule.votes,
            weight=rule.weight,
            overrides=rule.overrides,
        )
        for number, rule in enumerate(stored.rules, 1)
    )
    return RuleSet(
        rules=rules,
        classes=stored.classes,
        scales=stored.scales,
        beta=stored.beta,
        row_name=stored.per,
        names=stored.class_names,
        decider=stored.decider,
        reach=stored.reach,
    )


def _reference(stored: StoredSource | StoredLabels | None, folder: Path) -> object:
    """Return the file or the tiles that a record names, or None if the data was in memory."""
    if stored and stored.tiles:
        return Tiles(tuple(FileReference.parse(path).under(folder) for path in stored.tiles))
    if stored and stored.path:
        return FileReference.parse(stored.path).under(folder)
    return None


def _source(stored: StoredSource, folder: Path) -> Source:
    return Source(_reference(stored, folder), stored.bands, stored.classes, stored.bad_bands)


def _labels(stored: StoredLabels, folder: Path) -> Labels:
    return Labels(
        reference=_reference(stored, folder),
        fields=stored.fields,
        names=stored.names,
        mask=_reference(stored.mask, folder),
        masked=stored.mask is not None,
        sample=stored.sample,
        presence=stored.presence,
    )
