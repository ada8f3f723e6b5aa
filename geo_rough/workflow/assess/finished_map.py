"""A finished map as a model that only reads it, so that it is assessed as any model is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...core.classes import Classes
from ...core.column import Category, Column
from ...core.rules.rule import CategoryScale, OneOf, Rule, RuleSet
from ...errors import InputError
from ...names import find_name
from ...paths import FileReference
from ...progress import Progress
from ...spatial.backend import Backend, Layer, RasterData
from ...spatial.kinds import Attribute, Band, Field, Nearest, Zone
from ...spatial.rows import Cells, Features
from ..classify.request import Classification
from ..model.model import Model, Record, Source
from ..output.marks import content_of
from ..output.rasters import map_paths
from ..table.cells import LabelRaster
from ..table.labels import class_names

READ = "map"
"""The attribute that holds the map's class. Others are `cf` and `region`, if it has them."""


@dataclass(frozen=True)
class FinishedMap:
    model: Model
    """It reads the map where the reference lies."""
    whole: tuple[Model, Classification]
    """What reads all of the map."""


@dataclass(frozen=True)
class _Beside(Band):
    """A place with no CF is still on the map."""

    blanks_map = False


def _reading(
    classes: Mapping[Category, Category],
    names: tuple[str, ...],
    attributes: list[Attribute],
    sources: dict[str, Source],
    row_name: str,
) -> Model:
    """`classes` gives the class that each value of the map stands for."""
    nothing = (0,) * len(classes)
    rules = tuple(
        Rule(code + 1, (OneOf(READ, (value,)),), (code,), nothing, nothing, stated=1.0)
        for code, value in enumerate(classes)
    )
    scales = {READ: CategoryScale(tuple(classes))}
    rule_set = RuleSet(rules, tuple(classes.values()), scales, 0.0, row_name, names)
    return Model("class", tuple(attributes), [READ], rule_set, sources, Record(0, None))


def _of_raster(
    backend: Backend, reference: object, raster: RasterData, progress: Progress
) -> FinishedMap:
    file = FileReference.of(reference)
    labels = LabelRaster(raster, Cells.of(backend, raster), None)
    own = labels.classes
    present = (code for tally in labels.count(progress) for code in tally)
    codes = Column.of([*own.labels, *present]).categories or ()
    if not codes:
        raise InputError(f"{raster.name} has no classified cell")
    names = dict(zip(codes, Classes.named(codes, own.name_of).names, strict=True))
    classes = {code: name if own.numbered else code for code, name in names.items()}
    sources = {READ: Source(reference, tuple(band.name for band in raster.bands))}
    attributes: list[Attribute] = [Band(READ, READ, categorical=True)]
    beside = map_paths(file.path, ["class", "cf", "region"]) if file else {}
    for content, path in beside.items():
        if content_of(path) == content:
            sources[content] = Source(path, (content,))
            attributes.append(_Beside(content, content))
    model = _reading(classes, tuple(names.values()), attributes, sources, "cell")
    return FinishedMap(model, (model, Classification()))


def _of_layer(backend: Backend, reference: object, layer: Layer) -> FinishedMap:
    field = find_name("gr_class", layer.fields, "field", layer.name)
    labels = layer.column(field).as_categories()
    if not labels.categories:
        raise InputError(f"{layer.name} has no classified feature")
    named = (
        class_names(labels, layer.column("gr_name"), "gr_name") if "gr_name" in layer.fields else {}
    )
    classes, names = {label: label for label in labels.categories}, tuple(named.values())
    kind = Zone if (Features(backend, layer).shapes.dimensions() == 2).any() else Nearest
    fields = {READ: field} | {
        key: f"gr_{key}" for key in ("cf", "region") if f"gr_{key}" in layer.fields
    }
    attributes: list[Attribute] = [kind(key, READ, field=name) for key, name in fields.items()]
    model = _reading(classes, names, attributes, {READ: Source(reference)}, "feature")
    whole = replace(model, attributes=(Field(READ, field=field),))
    return FinishedMap(model, (whole, Classification(layer=reference)))


def finished_map(backend: Backend, reference: object, progress: Progress) -> FinishedMap:
    data = backend.open(reference, "the map")
    if isinstance(data, Layer):
        return _of_layer(backend, reference, data)
    return _of_raster(backend, reference, data, progress)
