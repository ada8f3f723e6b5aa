"""What to measure: rasters, distances, overlays, and a table for every other kind."""

import dataclasses
import re
from pathlib import Path
from typing import Any

from geo_rough.core.column import number_in
from geo_rough.errors import InputError
from geo_rough.names import find_name
from geo_rough.paths import FileReference
from geo_rough.spatial import kinds
from geo_rough.spatial.kinds import KINDS, Attribute
from geo_rough.workflow.model.file import attribute_from
from geo_rough.workflow.table.field_checks import unused_name

from . import parameters as p
from .form import Form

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
_OWN = {"area": kinds.Area, "length": kinds.Length, "compactness": kinds.Compactness}
_TERRAIN = {"slope": kinds.Slope, "aspect": kinds.Aspect}
_TEXT_OPTIONS = ("where", "field", "other")


def basic() -> list[Any]:
    return [
        p.layers("RASTERS", "Rasters", p.Kind.Raster, "Every band is an attribute."),
        p.layers(
            "DISTANCE_TO",
            "Layers to measure distance to",
            p.SHAPES,
            "Such as roads or rivers. Distances are in metres, whatever the layers' CRS.",
        ),
        p.layers(
            "OVERLAY",
            "Layers to overlay (inside or not)",
            p.POLYGONS,
            "Such as a flood plain.",
        ),
        p.features(
            "ZONES",
            "Zones to overlay (take their fields)",
            p.POLYGONS,
            "Such as soils or zoning districts.",
            optional=True,
        ),
        p.field(
            "ZONE_FIELDS",
            "Fields of the zones",
            "ZONES",
            "Taken from the zone with the largest overlap.",
            many=True,
        ),
    ]


def more(*, of_features: bool) -> list[Any]:
    own = p.ticks("SHAPE", "Of each feature's shape, measure", _OWN, "In m² and m.")
    return p.advanced(
        p.layers(
            "CLASS_RASTERS",
            "Rasters of categories",
            p.Kind.Raster,
            "Such as a soil map, whose numbers are codes and not quantities.",
        ),
        p.layer("ELEVATION", "Elevation, for slope and aspect", [p.Kind.Raster], "In metres."),
        p.ticks("AROUND", "For distance layers, measure", _AROUND, "Nearby is the radius.", [0]),
        p.number(
            "RADIUS", "Radius of nearby, in metres", "For counts and lengths.", 250, (0.0, 1e7)
        ),
        p.ticks("OVERLAID", "For overlay layers, measure", _OVERLAID, "A share is in %.", [0]),
        *([own] if of_features else []),
        p.grid(
            "ATTRIBUTES",
            "More attributes, of any kind",
            ["Kind", "Name", "Layer", "Options"],
            "A row for each. Layer is a layer's name in the project, or a path. Options are "
            "written as in: radius=300; where=amenity = 'shop'. The kinds and their options: "
            + "; ".join(map(_kind_help, KINDS.values())),
        ),
    )


def _kind_help(kind: type[Attribute]) -> str:
    common = {each.name for each in dataclasses.fields(Attribute)}
    options = [each.name for each in dataclasses.fields(kind) if each.name not in common]
    return f"<b>{kind.kind}</b>" + (f" ({', '.join(options)})" if options else "")


def source_name(layer: Any) -> str:
    """A layer that is opened by path is named after its file, also where that holds several."""
    path, _, options = layer.source().partition("|")
    inner = re.search(r"layername=([^|]*)", options)
    return str(inner[1] if inner and layer.name() == Path(path).stem else layer.name() or "layer")


class Measures:
    """The `attributes` that a dialog asks for, and their `sources` by name."""

    def __init__(self, form: Form) -> None:
        self._form, self._names = form, dict[str, str]()
        self.sources: dict[str, object] = {}
        self.attributes: list[Attribute] = [kinds.Field(name) for name in form.texts("FIELDS")]
        coded = {self._source(layer) for layer in form.layers("CLASS_RASTERS")}
        rasters = map(self._source, form.layers("RASTERS") + form.layers("CLASS_RASTERS"))
        self.attributes += [
            kinds.Raster(source, categorical=source in coded) for source in dict.fromkeys(rasters)
        ]
        for layer in form.layers("DISTANCE_TO"):
            self._add(self._source(layer), form.ticks("AROUND", _AROUND.values()))
        for layer in form.layers("OVERLAY"):
            self._add(self._source(layer), form.ticks("OVERLAID", _OVERLAID.values()))
        self._add_zones()
        if dem := form.layer("ELEVATION"):
            source = self._source(dem)
            self.attributes += [kind(self._free(n), source) for n, kind in _TERRAIN.items()]
        self.attributes += [_OWN[name](self._free(name)) for name in form.ticks("SHAPE", _OWN)]
        for number, row in enumerate(form.rows("ATTRIBUTES"), 1):
            self.attributes.append(self._written(f"row {number} of 'More attributes'", *row))

    def _source(self, layer: Any, reference: object = None) -> str:
        if reference is None and layer.id() in self._names:
            return self._names[layer.id()]
        reference = reference or self._form.known.layer(layer)
        name = source_name(layer)
        if not (isinstance(reference, FileReference) and self.sources.get(name) == reference):
            name = unused_name(name, self.sources)
        self.sources[name] = reference
        return self._names.setdefault(layer.id(), name) and name

    def _taken(self) -> list[str]:
        names = [each.name or each.source for each in self.attributes]
        return [*names, self._form.text("TARGET") or ""]

    def _free(self, name: str) -> str:
        return unused_name(name, self._taken())

    def _add(self, source: str, wanted: list[Any]) -> None:
        for kind in wanted:
            plain = kind in (kinds.Distance, kinds.Inside) and self._free(source) == source
            name = source if plain else self._free(f"{source}_{kind.kind}")
            nearby = kind in (kinds.Count, kinds.LineLength)
            options = {"radius": self._form.number("RADIUS")} if nearby else {}
            self.attributes.append(kind(name, source, **options))

    def _add_zones(self) -> None:
        zones, fields = self._form.features("ZONES"), self._form.texts("ZONE_FIELDS")
        if (zones is None) != (not fields):
            raise InputError("choose both the zones to overlay and their fields, or neither")
        if zones is not None:
            source = self._source(self._form.layer_behind("ZONES"), zones)
            for field in fields:
                name = self._free(field)
                self.attributes.append(
                    kinds.Zone(name, source, field=None if name == field else field)
                )

    def _written(self, where: str, kind: str, name: str, layer: str, options: str) -> Attribute:
        data: dict[str, object] = {"kind": find_name(kind, KINDS, "kind", where)}
        if layer:
            data["source"] = self._source(self._form.layer_called(layer))
        if name or data["kind"] != "raster":
            data["name"] = name or self._free(str(data["kind"]))
        for key, equals, text in (each.partition("=") for each in options.split(";")):
            key, text = key.strip().casefold(), text.strip()
            if key and not equals:
                raise InputError(f"{where} has the option {key!r}; write it as NAME=VALUE")
            if key == "other":
                text = self._source(self._form.layer_called(text))
            if key:
                data[key] = text if key in _TEXT_OPTIONS else _value(text)
        return attribute_from(data, where)


def _value(text: str) -> object:
    words = [word.strip() for word in text.split(",")]
    flags = {"true": True, "false": False}
    values = [flags.get(w.casefold(), w) if (n := number_in(w)) is None else n for w in words]
    return values if len(values) > 1 else values[0]
