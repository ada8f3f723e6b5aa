"""A model file, and the project's layers that stand in for its sources."""

from typing import Any

from qgis.core import QgsRasterLayer

from geo_rough.errors import InputError
from geo_rough.names import find_name, listing, normalize_name
from geo_rough.paths import FileReference, files_in
from geo_rough.spatial.files.containers import first_layer
from geo_rough.workflow.model.file import load_model
from geo_rough.workflow.model.model import Model
from geo_rough.workflow.model.rebind import Rebinding

from . import parameters as p
from .attributes import source_name
from .form import Form


def basic() -> list[Any]:
    return [
        p.layers(
            "LAYERS",
            "New layers for the model's sources",
            p.Kind.MapLayer,
            "For another date or place. Each replaces the source of its name, or the model's "
            "only raster or only vector source. With none, the files of training are used.",
        ),
        p.switch(
            "KEEP",
            "Keep the model's other sources",
            "Otherwise every source that the rules use must be replaced once one is, so that "
            "dates do not mix by accident.",
        ),
    ]


def more() -> list[Any]:
    fields = p.grid(
        "RENAMED",
        "Fields with other names",
        ["In the model", "Here"],
        "A row for each field or band.",
    )
    return p.advanced(
        p.grid(
            "SOURCES",
            "Sources with other names",
            ["Source in the model", "Layer"],
            "Layer is a layer's name in the project, or a path. The log lists a model's sources.",
        ),
        fields,
    )


def read_model(form: Form) -> Model:
    path = form.read("File", "MODEL")
    form.known.files.append(FileReference.parse(path))
    model = load_model(path)
    form.known.files += [first_layer(f) for each in model.references for f in files_in(each)]
    return model


def _source_for(layer: Any, model: Model) -> str:
    is_raster, name = isinstance(layer, QgsRasterLayer), source_name(layer)
    alike = [key for key, source in model.sources.items() if bool(source.bands) == is_raster]
    if is_raster and not alike:
        # Its bands stand for the fields of a table's rules.
        return name
    try:
        return alike[0] if len(alike) == 1 else find_name(name, alike, "source", "the model")
    except InputError:
        raise InputError(
            f"{name!r} is not named like a source of the model ({listing(model.sources)}); "
            "rename the layer, or pair the two under 'Sources with other names'"
        ) from None


def read(form: Form, model: Model) -> Rebinding:
    layers = form.layers("LAYERS")
    # The engine pairs the files of another date's bands with the model's.
    rasters = [
        layer
        for layer in layers
        if isinstance(layer, QgsRasterLayer)
        and len(model.rasters) > 1
        and normalize_name(source_name(layer)) not in map(normalize_name, model.sources)
        and FileReference.of(form.known.layer(layer))
    ]
    pairs = [(_source_for(layer, model), layer) for layer in layers if layer not in rasters]
    pairs += [(name, form.layer_called(layer)) for name, layer in form.rows("SOURCES")]
    if len(dict(pairs)) < len(pairs):
        raise InputError("two layers stand for the same source of the model; choose one")
    return Rebinding(
        sources={name: form.known.layer(layer) for name, layer in pairs},
        rasters=list(map(form.known.layer, rasters)),
        fields={row[0]: row[1] for row in form.rows("RENAMED")},
        keep=tuple(model.sources) if form.switch("KEEP") else (),
    )
