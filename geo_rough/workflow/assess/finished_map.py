"""A finished map, read where a reference lies and surveyed as a whole.

Placing a reference on a grid and measuring areas both take a model. So the map is given one that
only reads it, with a rule for each of its values.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.column import Category, Column
from ...core.predict.first_match import NO_CLASS, REGION_NAMES
from ...core.rules.rule import CategoryScale, OneOf, Rule, RuleSet
from ...errors import InputError, silenced
from ...names import find_name
from ...paths import FileReference
from ...progress import Progress
from ...spatial.backend import Backend, Layer, RasterData
from ...spatial.kinds import Attribute, Band, Field, Nearest, Zone
from ...spatial.rows import Cells, Features
from ..classify.request import Classification
from ..classify.result import Result
from ..model.model import Model, Record, Source
from ..output.marks import content_of
from ..output.rasters import map_paths
from ..table.cells import LabelRaster
from ..table.labels import class_names
from .predictions import NO_REGION, Predictions
from .validate import survey

# The attributes that read a map. It need not have the last two.
_CLASS = "map"
_CF = "cf"
_REGION = "region"


@dataclass(frozen=True)
class FinishedMap:
    """A class raster, or a classified layer."""

    reader: Model
    """The model that reads the map where the reference lies."""
    surveyor: Model
    """The model that reads all of the map."""
    layer: object = None
    """The map, if it is a layer."""

    @property
    def has_cf(self) -> bool:
        """Whether the map gives a certainty factor."""
        return _CF in self.reader.names

    def covers(self, columns: Mapping[str, Column]) -> Array:
        """Return which of the rows that `reader` has measured lie on the map."""
        # An unclassified feature has no class, but it has a region.
        return ~columns[_REGION if _REGION in columns else _CLASS].missing

    def predictions(self, truth: Array, columns: Mapping[str, Column]) -> Predictions:
        """Return what the map says of the rows that `reader` has measured."""
        scale = self.reader.rules.scales[_CLASS]
        bins = scale.bins(columns[_CLASS]).astype(np.int64)
        classes = np.where(bins < scale.known_bins, bins, NO_CLASS)
        cf = np.full(len(truth), np.nan)
        if _CF in columns:
            cf[:] = columns[_CF].floats()
        regions = np.full(len(truth), NO_REGION)
        if _REGION in columns:
            regions[:] = _region_codes(columns[_REGION])
        return Predictions(truth, classes, regions, cf)

    def survey(self, backend: Backend, mask: object, progress: Progress) -> Result:
        """Return the map's areas, and the picture of its classes."""
        request = Classification(layer=self.layer, mask=mask)
        with silenced():
            mapped = survey(backend, self.surveyor, request, None, progress)
        # Any other picture would show the surveyor's rules, and not the map.
        pictures = {"class": mapped.pictures["class"]} if mapped.pictures else {}
        return replace(mapped, pictures=pictures)


def finished_map(backend: Backend, reference: object, progress: Progress) -> FinishedMap:
    """Open a class raster, or a layer with the field `gr_class`."""
    data = backend.open(reference, "the map")
    if isinstance(data, Layer):
        return _of_layer(backend, reference, data)
    return _of_raster(backend, reference, data, progress)


@dataclass(frozen=True)
class _Beside(Band):
    """A raster that lies beside the map. A place with no CF is still on the map."""

    blanks_map = False


def _of_raster(
    backend: Backend, reference: object, raster: RasterData, progress: Progress
) -> FinishedMap:
    labels = LabelRaster(raster, Cells.of(backend, raster), None)
    legend = labels.classes
    codes = Column.of([*legend.labels, *labels.totals(progress)]).categories or ()
    if not codes:
        raise InputError(f"{raster.name} has no classified cell")
    names = Classes.named(codes, legend.name_of).names
    classes = Classes(names if legend.numbered else codes, names)
    sources = {_CLASS: Source(reference, tuple(band.name for band in raster.bands))}
    attributes: list[Attribute] = [Band(_CLASS, _CLASS, categorical=True)]
    file = FileReference.of(reference)
    beside = map_paths(file.path, ["class", _CF, _REGION]) if file else {}
    for content, path in beside.items():
        if content_of(path) == content:
            sources[content] = Source(path, (content,))
            attributes.append(_Beside(content, content))
    reader = _reading_model(codes, classes, attributes, sources, "cell")
    return FinishedMap(reader, reader)


def _of_layer(backend: Backend, reference: object, layer: Layer) -> FinishedMap:
    class_field = find_name("gr_class", layer.fields, "field", layer.name)
    labels = layer.column(class_field).as_categories()
    if not labels.categories:
        raise InputError(f"{layer.name} has no classified feature")
    names: tuple[str, ...] = ()
    if "gr_name" in layer.fields:
        names = tuple(class_names(labels, layer.column("gr_name"), "gr_name").values())
    has_polygons = (Features(backend, layer).shapes.dimensions() == 2).any()
    kind = Zone if has_polygons else Nearest
    attributes: list[Attribute] = [kind(_CLASS, _CLASS, field=class_field)]
    for content in (_CF, _REGION):
        if f"gr_{content}" in layer.fields:
            attributes.append(kind(content, _CLASS, field=f"gr_{content}"))
    classes = Classes(labels.categories, names)
    sources = {_CLASS: Source(reference)}
    reader = _reading_model(labels.categories, classes, attributes, sources, "feature")
    surveyor = replace(reader, attributes=(Field(_CLASS, field=class_field),))
    return FinishedMap(reader, surveyor, reference)


def _reading_model(
    values: tuple[Category, ...],
    classes: Classes,
    attributes: list[Attribute],
    sources: dict[str, Source],
    row_name: str,
) -> Model:
    """Return a model in which each of the map's values stands for the class at its position."""
    no_counts = (0,) * len(values)
    rules = tuple(
        Rule(code + 1, (OneOf(_CLASS, (value,)),), (code,), no_counts, no_counts, stated=1.0)
        for code, value in enumerate(values)
    )
    scales = {_CLASS: CategoryScale(values)}
    rule_set = RuleSet(rules, classes.labels, scales, 0.0, row_name, classes.given_names)
    return Model("class", tuple(attributes), [_CLASS], rule_set, sources, Record(0, None))


def _region_codes(regions: Column) -> list[int]:
    """Return the code of each region, which a layer gives by name and a raster by number."""
    code_of: dict[object, int] = {}
    for code, name in enumerate(REGION_NAMES):
        code_of[name] = code
        code_of[code + 1] = code
    return [code_of.get(region, NO_REGION) for region in regions.to_list()]
