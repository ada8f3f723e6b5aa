"""A model file, and the project's layers that stand in for its sources."""

from typing import Any

from qgis.core import QgsRasterLayer

from geo_rough.errors import InputError
from geo_rough.names import find_name, listing, normalize_name
from geo_rough.paths import FileReference, files_in
from geo_rough.spatial.files.containers import first_layer
from geo_rough.workflow import Model, Rebinding, load_model

from ..job import Job
from . import options, parameters
from .attributes import source_name
from .form import Form

_PAIRS_TITLE = "Sources with other names"


def basic() -> list[Any]:
    """Return the parameters for new layers, which find their sources by themselves."""
    return [
        parameters.layers(
            "LAYERS",
            options.title_of(Rebinding, "sources"),
            parameters.ANY_LAYERS,
            "For another date or place. Each replaces the source of its name, or the model's "
            "only raster or only vector source. With none, the files of training are used.",
        ),
        parameters.switch(
            "KEEP",
            options.title_of(Rebinding, "keep"),
            "Otherwise every source that the rules use must be replaced once one is, so that "
            "dates do not mix by accident.",
        ),
    ]


def more() -> list[Any]:
    """Return the advanced parameters that pair sources and fields with those of other names."""
    return parameters.advanced(
        parameters.table(
            "SOURCES",
            _PAIRS_TITLE,
            ["Source in the model", "Layer"],
            "Layer is a layer's name in the project, or a path. The log lists a model's sources.",
        ),
        options.parameter(Rebinding, "fields", headers=["In the model", "Here"]),
    )


def read_model(form: Form) -> Model:
    """Return the dialog's model. No output may then replace its file, or those of its sources."""
    path = form.read("File", "MODEL")
    form.known.files.append(FileReference.parse(path))
    model = load_model(path)
    for reference in model.references:
        for file in files_in(reference):
            form.known.files.append(first_layer(file))
    return model


def read(form: Form, model: Model, *, has_more: bool = True) -> Rebinding:
    """Return the new data for a model. `has_more` says whether the dialog has `more` too."""
    band_files = []
    pairs = []
    for layer in form.layers("LAYERS"):
        if _is_band_file(form, layer, model):
            band_files.append(form.known.layer(layer))
        else:
            pairs.append((_source_for(layer, model), layer))
    if has_more:
        for name, layer_name in form.rows("SOURCES"):
            pairs.append((name, form.layer_called(layer_name)))
    sources = {name: form.known.layer(layer) for name, layer in pairs}
    if len(sources) < len(pairs):
        raise InputError("two layers stand for the same source of the model; choose one")
    keep = tuple(model.sources) if form.switch("KEEP") else ()
    return options.read(form, Rebinding, rasters=band_files, sources=sources, keep=keep)


def log_sources(job: Job, model: Model) -> None:
    """List a model's sources in the log, so that the user knows the names to pair."""
    if not model.sources:
        return
    lines = ["The model's sources:"]
    for name, source in model.sources.items():
        lines.append(f"{name}: {source.reference or 'not remembered'}")
    job.log("\n".join(lines))


def _is_band_file(form: Form, layer: Any, model: Model) -> bool:
    """Return whether a layer is one file of another date's bands, which the engine will pair."""
    if not isinstance(layer, QgsRasterLayer) or len(model.rasters) <= 1:
        return False
    if normalize_name(source_name(layer)) in map(normalize_name, model.sources):
        return False
    return FileReference.of(form.known.layer(layer)) is not None


def _source_for(layer: Any, model: Model) -> str:
    """Return the name of the model's source that a layer replaces."""
    name = source_name(layer)
    is_raster = isinstance(layer, QgsRasterLayer)
    same_type = [key for key, source in model.sources.items() if bool(source.bands) == is_raster]
    if is_raster and not same_type:
        # Its bands stand for the fields of a table's rules.
        return name
    if len(same_type) == 1:
        return same_type[0]
    try:
        return find_name(name, same_type, "source", "the model")
    except InputError:
        raise InputError(
            f"{name!r} is not named like a source of the model ({listing(model.sources)}); "
            f"rename the layer, or pair the two under '{_PAIRS_TITLE}'"
        ) from None
