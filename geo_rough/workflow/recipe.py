"""A whole job in one TOML file. docs/recipes.md describes the format."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..core.column import Category, spell
from ..core.learn.settings import USER_SETTINGS, Kinds, Method, Settings
from ..errors import InputError
from ..paths import FileReference, read_text
from ..schema import build
from ..spatial.kinds import Attribute, Field
from .assess.folds import FOLDS
from .assess.validate import Validation
from .model.file import attribute_from
from .table.cells import SAMPLE
from .table.presence import presence_from
from .table.request import Per, Training

VERSION = 1
_MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class ClassifyStep:
    output: str | None = None
    layer: str | None = None
    outputs: tuple[str, ...] = ()
    mask: str | None = None
    grid: str | None = None
    cell_size: float | None = None
    fill_gaps: bool = False
    partial: bool = True
    cog: bool = False
    sources: dict[str, str] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)
    keep: tuple[str, ...] = ()
    majority: int | None = None
    score: Category | None = None
    zones: tuple[float, ...] | str = ()


@dataclass(frozen=True)
class _Written:
    training: str
    version: int = VERSION
    target: tuple[str, ...] = ()
    names: str | None = None
    fields: tuple[str, ...] = ()
    attributes: tuple[Any, ...] = ()
    sources: dict[str, str] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)
    per: Per | None = None
    mask: str | None = None
    grid: str | None = None
    cell_size: float | None = None
    sample: int = SAMPLE
    beta: float | None = None
    min_support: int | None = None
    method: Method = "covering"
    rules: Kinds = "both"
    max_rules: int | None = None
    balance: bool = False
    ensemble: bool = False
    order: tuple[Category, ...] = ()
    gain: tuple[str, ...] = ()
    cost: tuple[str, ...] = ()
    presence: bool = False
    background: int | None = None
    exclusion: float | None = None
    report: str | bool = True
    folds: int = FOLDS
    block_size: float | None = None
    sweep: bool = False
    folder: str | None = None
    table: str | None = None
    discretized_table: str | None = None
    classify: ClassifyStep = ClassifyStep()


@dataclass(frozen=True)
class Recipe:
    """Input paths are resolved. Output names are relative to the output folder."""

    path: Path
    training: Training
    settings: Settings
    folder: Path
    tables: Mapping[str, bool]
    """The knowledge tables to write, and whether each is discretized."""
    classify: ClassifyStep
    report: str | None
    validation: Validation


def read_recipe(path: Path) -> Recipe:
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
        return _recipe(build(_Written, data, "the recipe"), path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _recipe(written: _Written, path: Path) -> Recipe:
    def located(text: str | None) -> str | None:
        if text is None:
            return None
        file = FileReference.parse(text.strip().replace("\\", "/"))
        return str(replace(file, path=path.parent / file.path))

    def placed(attribute: Attribute) -> Attribute:
        if not all(isinstance(source, str) for source in attribute.sources.values()):
            raise InputError(
                f"the source of {attribute.name or attribute.kind!r} must be a path or a name"
            )
        files = {
            key: located(s) for key, s in attribute.sources.items() if s not in written.sources
        }
        return replace(attribute, **files)  # type: ignore[arg-type]

    for data in written.attributes:
        general = {each.name for each in fields(_Written)} - {"categorical", "method"}
        if misplaced := general.intersection(data if isinstance(data, dict) else ()):
            raise InputError(f"{min(misplaced)!r} belongs above the first [[attributes]] line")
    given = (attribute_from(data, f"attribute {n}") for n, data in enumerate(written.attributes, 1))
    training = Training(
        layer=located(written.training),
        target=written.target,
        attributes=[*map(Field, written.fields), *map(placed, given)],
        names=written.names,
        exclude=written.exclude,
        categorical=written.categorical,
        weights=written.weights,
        sources={name: located(text) for name, text in written.sources.items()},
        per=written.per,
        mask=located(written.mask),
        grid=located(written.grid),
        cell_size=written.cell_size,
        sample=written.sample,
        order=list(map(spell, written.order)),
        presence=presence_from(vars(written)),
    )
    step = written.classify
    step = replace(
        step,
        layer=located(step.layer),
        mask=located(step.mask or written.mask),
        grid=located(step.grid),
        sources={name: str(located(text)) for name, text in step.sources.items()},
    )
    tables = {
        name: binned
        for name, binned in ((written.table, False), (written.discretized_table, True))
        if name
    }
    folder = Path(str(located(written.folder or f"{path.stem}_output")))
    settings = Settings(**{name: getattr(written, name) for name in USER_SETTINGS})
    report = "report.html" if written.report is True else written.report or None
    validation = Validation(written.folds, written.block_size, step.score, written.sweep)
    return Recipe(path, training, settings, folder, tables, step, report, validation)
