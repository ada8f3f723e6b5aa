"""A whole job in one TOML file. docs/recipes.md describes the format."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ..core.learn.settings import Settings
from ..errors import InputError
from ..names import find_name
from ..options import Option, options_of, request_from
from ..paths import FileReference, read_text
from ..schema import build, convert
from ..spatial.kinds import Attribute, Field
from ..spelling import Spelling, spelled_by
from .assess.validate import Validation
from .classify.request import Classification
from .model.file import attribute_from
from .model.rebind import Rebinding
from .table.request import Training

VERSION = 1
_MAX_BYTES = 1 << 20
_ALSO_OF_AN_ATTRIBUTE = ("categorical", "method", "breaks")


@dataclass(frozen=True)
class _OwnKeys:
    """The keys at the top of a recipe that are no request's options."""

    training: str
    version: int = VERSION
    target: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    attributes: tuple[Any, ...] = ()
    report: str | bool = True
    folder: str | None = None
    table: str | None = None
    discretized_table: str | None = None
    classify: Any = None


@dataclass(frozen=True)
class _OwnClassifyKeys:
    """The keys under [classify] that are no request's options."""

    output: str | None = None
    layer: str | None = None


@dataclass(frozen=True)
class Recipe:
    """A recipe's requests. Input paths are resolved, and output names are those in its folder."""

    path: Path
    training: Training
    settings: Settings
    folder: Path
    tables: Mapping[str, bool]
    """The knowledge tables to write, and whether each is discretized."""
    classification: Classification
    output: str | None
    report: str | None
    validation: Validation


def top_options() -> dict[str, Option]:
    """Return the options that go at the top of a recipe."""
    # The report's ROC curve is for the class that [classify] scores.
    validation = {key: each for key, each in options_of(Validation).items() if key != "score"}
    return {**options_of(Training), **options_of(Settings), **validation}


def classify_options() -> dict[str, Option]:
    """Return the options that go under [classify]."""
    return {**options_of(Rebinding), **options_of(Classification)}


def read_recipe(path: Path) -> Recipe:
    """Read and check a recipe, without opening any of its data."""
    text = read_text(path, limit=_MAX_BYTES)
    try:
        data = tomllib.loads("\n".join(text.splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}; text needs straight quotes, and paths / for \\"
        ) from None
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise InputError(
            f"{path} has recipe version {data['version']}; upgrade geo_rough to run it"
        )
    try:
        with spelled_by(Spelling()):
            return _recipe(data, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _recipe(data: Mapping[str, Any], path: Path) -> Recipe:
    home = path.parent
    own, values = _read_table(data, _OwnKeys, top_options(), "the recipe", home)
    attributes = [Field(name) for name in own.fields]
    named_sources = values.get("sources", {})
    written = [
        _attribute(table, number, named_sources, home)
        for number, table in enumerate(own.attributes, 1)
    ]
    training = request_from(
        Training,
        values,
        layer=_located(own.training, home),
        target=own.target,
        attributes=[*attributes, *written],
    )
    step, step_values = _read_table(
        own.classify or {}, _OwnClassifyKeys, classify_options(), "[classify]", home
    )
    classification = request_from(
        Classification,
        {"mask": training.mask, **step_values},
        layer=step.layer and _located(step.layer, home),
        rebinding=request_from(Rebinding, step_values),
    )
    tables = {own.table: False, own.discretized_table: True}
    return Recipe(
        path=path,
        training=training,
        settings=request_from(Settings, values),
        folder=Path(_located(own.folder or f"{path.stem}_output", home)),
        tables={name: discretized for name, discretized in tables.items() if name},
        classification=classification,
        output=step.output,
        report="report.html" if own.report is True else own.report or None,
        validation=request_from(Validation, values, score=classification.score),
    )


def _read_table(
    table: object, own: type, options: Mapping[str, Option], where: str, home: Path
) -> tuple[Any, dict[str, Any]]:
    """Return the record of a TOML table's own keys, and the values of its options."""
    own_keys = [field.name for field in fields(own)]
    own_values: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for written, value in convert(dict[str, Any], table, where).items():
        key = find_name(written, [*own_keys, *options], "key", where)
        if key in own_values or key in values:
            raise InputError(f"{where} has {key!r} twice")
        if key in own_keys:
            own_values[key] = value
        elif not options[key].is_data:
            values[key] = value
        elif options[key].kind is dict:
            paths = convert(dict[str, str], value, f"{key!r} in {where}")
            values[key] = {name: _located(text, home) for name, text in paths.items()}
        else:
            values[key] = _located(convert(str, value, f"{key!r} in {where}"), home)
    return build(own, own_values, where), values


def _located(text: str, home: Path) -> str:
    """Return a recipe's path as seen from the working folder."""
    file = FileReference.parse(text.strip().replace("\\", "/"))
    return str(replace(file, path=home / file.path))


def _attribute(table: object, number: int, named_sources: Collection[str], home: Path) -> Attribute:
    # In TOML, a key that follows [[attributes]] belongs to that attribute.
    general = {*top_options(), *(field.name for field in fields(_OwnKeys))}
    general.difference_update(_ALSO_OF_AN_ATTRIBUTE)
    if isinstance(table, dict) and (misplaced := general.intersection(table)):
        raise InputError(f"{min(misplaced)!r} belongs above the first [[attributes]] line")
    attribute = attribute_from(table, f"attribute {number}")
    paths: dict[str, Any] = {}
    for key, source in attribute.sources.items():
        if not isinstance(source, str):
            raise InputError(
                f"the source of {attribute.name or attribute.kind!r} must be a path or a name"
            )
        if source not in named_sources:
            paths[key] = _located(source, home)
    return replace(attribute, **paths)
