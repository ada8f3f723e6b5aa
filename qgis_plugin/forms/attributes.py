"""What to measure: rasters, distances, overlays, and a table for every other kind."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from geo_rough.core.column import number_in
from geo_rough.errors import InputError
from geo_rough.names import find_name
from geo_rough.paths import FileReference
from geo_rough.spatial import kinds
from geo_rough.spatial.kinds import KINDS, Attribute
from geo_rough.workflow import attribute_from, unused_name

from . import parameters
from .form import Form
from .parameters import POLYGONS, RASTERS, SHAPES

_AROUND = {
    "distance": kinds.Distance,
    "direction": kinds.Direction,
    "count nearby": kinds.Count,
    "line length nearby": kinds.LineLength,
}
_OVERLAID = {
    "inside or not": kinds.Inside,
    "share covered": kinds.Share,
    "relation": kinds.Relation,
}
_OF_SHAPE = {"area": kinds.Area, "length": kinds.Length, "compactness": kinds.Compactness}
_OF_TERRAIN = {"slope": kinds.Slope, "aspect": kinds.Aspect}
_NAMED_AFTER_LAYER = (kinds.Distance, kinds.Inside)
_WITH_RADIUS = (kinds.Count, kinds.LineLength)
_TEXT_OPTIONS = ("where", "field")
_BOOLEANS = {"true": True, "false": False}


def basic() -> list[Any]:
    """Return the parameters for the commonest kinds of attribute."""
    return [
        parameters.layers("RASTERS", "Rasters", RASTERS, "Every band is an attribute."),
        parameters.layers(
            "DISTANCE_TO",
            "Layers to measure distance to",
            SHAPES,
            "Such as roads or rivers. Distances are in metres, whatever the layers' CRS.",
        ),
        parameters.layers(
            "OVERLAY", "Layers to overlay (inside or not)", POLYGONS, "Such as a flood plain."
        ),
        parameters.features(
            "ZONES",
            "Zones to overlay (take their fields)",
            POLYGONS,
            "Such as soils or zoning districts.",
            optional=True,
        ),
        parameters.field(
            "ZONE_FIELDS",
            "Fields of the zones",
            "ZONES",
            "Taken from the zone with the largest overlap.",
            many=True,
        ),
    ]


def more() -> list[Any]:
    """Return the advanced parameters for the attributes that a cell can have."""
    return parameters.advanced(*_rarer_kinds(), _any_kind())


def more_of_features() -> list[Any]:
    """Return the advanced parameters for the attributes that a feature can have."""
    shape = parameters.ticks("SHAPE", "Of each feature's shape, measure", _OF_SHAPE, "In m² and m.")
    return parameters.advanced(*_rarer_kinds(), shape, _any_kind())


def _rarer_kinds() -> list[Any]:
    return [
        parameters.layers(
            "CLASS_RASTERS",
            "Rasters of categories",
            RASTERS,
            "Such as a soil map, whose numbers are codes and not quantities.",
        ),
        parameters.layer("ELEVATION", "Elevation, for slope and aspect", [RASTERS], "In metres."),
        parameters.ticks(
            "AROUND", "For distance layers, measure", _AROUND, "Nearby is the radius.", ticked=[0]
        ),
        parameters.number(
            "RADIUS",
            "Radius of nearby, in metres",
            "For counts and lengths.",
            default=250,
            minimum=0,
            maximum=1e7,
        ),
        parameters.ticks(
            "OVERLAID", "For overlay layers, measure", _OVERLAID, "A share is in %.", ticked=[0]
        ),
    ]


def _any_kind() -> Any:
    kind_list = "; ".join(_kind_help(kind) for kind in KINDS.values())
    return parameters.table(
        "ATTRIBUTES",
        "More attributes, of any kind",
        ["Kind", "Name", "Layer", "Options"],
        "A row for each. Layer is a layer's name in the project, or a path. Options are written "
        f"as in: radius=300; where=amenity = 'shop'. The kinds and their options: {kind_list}",
    )


def _kind_help(kind: type[Attribute]) -> str:
    common = {field.name for field in dataclasses.fields(Attribute)}
    own = [field.name for field in dataclasses.fields(kind) if field.name not in common]
    if not own:
        return f"<b>{kind.kind}</b>"
    return f"<b>{kind.kind}</b> ({', '.join(own)})"


def source_name(layer: Any) -> str:
    """Return what a model calls a layer."""
    path, _, uri_options = layer.source().partition("|")
    inner_name = re.search(r"layername=([^|]*)", uri_options)
    # QGIS names a layer that is opened by path after its file, also where that holds several.
    if inner_name and layer.name() == Path(path).stem:
        return inner_name[1]
    return str(layer.name() or "layer")


class Measures:
    """The attributes that a dialog asks for, and the layers that they are measured on.

    Parameters
    ----------
    form : Form
    target : str, optional
        The class field, whose name no attribute may take.
    fields : sequence of str
        The fields to learn from, which come first.
    of_features : bool
        Whether the dialog has `more_of_features`, rather than `more`.

    Attributes
    ----------
    attributes : list of Attribute
    sources : dict
        The reference to each layer, by its name.
    """

    def __init__(
        self,
        form: Form,
        *,
        target: str | None = None,
        fields: Sequence[str] = (),
        of_features: bool = False,
    ) -> None:
        self._form = form
        self._target = target or ""
        self._names_by_layer_id: dict[str, str] = {}
        self.sources: dict[str, object] = {}
        self.attributes: list[Attribute] = [kinds.Field(name) for name in fields]

        self._add_rasters()
        for layer in form.layers("DISTANCE_TO"):
            self._add_kinds(layer, form.ticks("AROUND", _AROUND.values()))
        for layer in form.layers("OVERLAY"):
            self._add_kinds(layer, form.ticks("OVERLAID", _OVERLAID.values()))
        self._add_zones()
        self._add_terrain()
        if of_features:
            for name in form.ticks("SHAPE", _OF_SHAPE):
                self.attributes.append(_OF_SHAPE[name](self._free_name(name)))
        for number, row in enumerate(form.rows("ATTRIBUTES"), 1):
            self._add_row(row, f"row {number} of 'More attributes'")

    def _source(self, layer: Any) -> str:
        """Return the name of a whole layer's source, which is added if it is new."""
        if layer.id() in self._names_by_layer_id:
            return self._names_by_layer_id[layer.id()]
        return self._add_source(layer, self._form.known.layer(layer))

    def _add_source(self, layer: Any, reference: object) -> str:
        name = source_name(layer)
        is_same_file = isinstance(reference, FileReference) and self.sources.get(name) == reference
        if not is_same_file:
            name = unused_name(name, self.sources)
        self.sources[name] = reference
        self._names_by_layer_id.setdefault(layer.id(), name)
        return name

    def _free_name(self, name: str) -> str:
        taken = [attribute.name or attribute.source for attribute in self.attributes]
        return unused_name(name, [*taken, self._target])

    def _add_rasters(self) -> None:
        coded = [self._source(layer) for layer in self._form.layers("CLASS_RASTERS")]
        plain = [self._source(layer) for layer in self._form.layers("RASTERS")]
        for source in dict.fromkeys(plain + coded):
            self.attributes.append(kinds.Raster(source, categorical=source in coded))

    def _add_kinds(self, layer: Any, ticked_kinds: list[Any]) -> None:
        source = self._source(layer)
        for kind in ticked_kinds:
            if kind in _NAMED_AFTER_LAYER and self._free_name(source) == source:
                name = source
            else:
                name = self._free_name(f"{source}_{kind.kind}")
            if kind in _WITH_RADIUS:
                self.attributes.append(kind(name, source, radius=self._form.number("RADIUS")))
            else:
                self.attributes.append(kind(name, source))

    def _add_zones(self) -> None:
        zones = self._form.features("ZONES")
        fields = self._form.texts("ZONE_FIELDS")
        if zones is None and not fields:
            return
        if zones is None or not fields:
            raise InputError("choose both the zones to overlay and their fields, or neither")
        source = self._add_source(self._form.layer_behind("ZONES"), zones)
        for field in fields:
            name = self._free_name(field)
            self.attributes.append(kinds.Zone(name, source, field=None if name == field else field))

    def _add_terrain(self) -> None:
        elevation = self._form.layer("ELEVATION")
        if elevation is None:
            return
        source = self._source(elevation)
        for name, kind in _OF_TERRAIN.items():
            self.attributes.append(kind(self._free_name(name), source))

    def _add_row(self, row: list[str], where: str) -> None:
        kind, name, layer_name, option_text = row
        kind = find_name(kind, KINDS, "kind", where)
        definition: dict[str, object] = {"kind": kind}
        if layer_name:
            definition["source"] = self._source(self._form.layer_called(layer_name))
        # A raster with no name is called by its bands.
        if name or kind != kinds.Raster.kind:
            definition["name"] = name or self._free_name(kind)
        definition |= self._options_in(option_text, where)
        self.attributes.append(attribute_from(definition, where))

    def _options_in(self, option_text: str, where: str) -> dict[str, object]:
        """Return the options that are written as in `radius=300; where=amenity = 'shop'`."""
        options: dict[str, object] = {}
        for assignment in option_text.split(";"):
            key, equals, text = assignment.partition("=")
            key = key.strip().casefold()
            text = text.strip()
            if not key:
                continue
            if not equals:
                raise InputError(f"{where} has the option {key!r}; write it as NAME=VALUE")
            if key == "other":
                options[key] = self._source(self._form.layer_called(text))
            elif key in _TEXT_OPTIONS:
                options[key] = text
            else:
                values = [_typed(word.strip()) for word in text.split(",")]
                options[key] = values if len(values) > 1 else values[0]
        return options


def _typed(word: str) -> object:
    """Return a word as a number or a boolean, if it is one."""
    number = number_in(word)
    if number is not None:
        return number
    return _BOOLEANS.get(word.casefold(), word)
