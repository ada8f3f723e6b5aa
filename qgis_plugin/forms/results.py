"""How a dialog classifies, and where the classes go: into rasters, or into a copy of a layer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessingOutputRasterLayer, QgsProcessingParameterRasterDestination

from geo_rough.workflow import CONTENTS, Classification, Model, Result, classify_job

from ..job import Job
from . import options, parameters
from .destinations import LayerDestination, MapDestination
from .form import Form

Classifying = Callable[[Job, Model], Result]
"""A step of a job that classifies with a model, and delivers the outputs."""

_MAP_OPTIONS = ("partial", "score", "zones", "majority", "fill_gaps")
_LAYER_OPTIONS = ("partial", "score", "zones")
_RELEASED_TICKS = ("cf", "region", "rule")
"""The first tick boxes. Scripts choose by position, so any others come after them."""


def _raster_titles() -> dict[str, str]:
    """Return the title of each output that a map can have beside its classes."""
    return {
        name: content.title
        for name, content in CONTENTS.items()
        if content.map_style and name != "class"
    }


def _tick_boxes() -> list[str]:
    """Return the outputs that have a tick box: the optional rasters that any model can give."""
    names = list(_RELEASED_TICKS)
    for name in _raster_titles():
        content = CONTENTS[name]
        is_optional = content.by_name and not content.always
        if is_optional and not content.applies and name not in names:
            names.append(name)
    return names


def map_parameters(but: tuple[str, ...] = ()) -> list[Any]:
    """Return the parameters and outputs of a map, without the options whose keys are in `but`."""
    boxes = [CONTENTS[name] for name in _tick_boxes()]
    ticks = parameters.ticks(
        "MAPS",
        "Also map",
        [content.title.lower() for content in boxes],
        "Each is a raster beside the classes. Identify shows a cell's deciding rule in full.",
        ticked=[position for position, content in enumerate(boxes) if content.map_default],
    )
    keys = [key for key in _MAP_OPTIONS if key not in but]
    rasters = [
        QgsProcessingOutputRasterLayer(name.upper(), title)
        for name, title in _raster_titles().items()
    ]
    return [
        ticks,
        *parameters.advanced(*options.some(Classification, *keys)),
        QgsProcessingParameterRasterDestination("OUTPUT", "Classes"),
        *rasters,
    ]


def layer_parameters() -> list[Any]:
    """Return the parameters of a classified layer."""
    return [
        *parameters.advanced(*options.some(Classification, *_LAYER_OPTIONS)),
        parameters.layer_output("OUTPUT", "Classified"),
    ]


def read_map(form: Form, **fields: Any) -> Classifying:
    """Return the step that makes a map. `fields` are those of its request that the dialog fixes."""
    request = options.read(form, Classification, outputs=(), **fields)
    boxes = _tick_boxes()
    ticked = form.ticks("MAPS", boxes)
    destination = MapDestination(form)

    def classify(job: Job, model: Model) -> Result:
        # What has no tick box is made as by default, such as the bounds of ordered classes.
        defaults = [name for name in request.contents(model.rules) if CONTENTS[name].by_name]
        outputs = ticked + [name for name in defaults if name not in boxes]
        whole_request = replace(request, output=destination.path, outputs=tuple(outputs))
        result = classify_job(job.backend, model, whole_request, job.progress)
        job.log(result)
        paths = dict(zip(whole_request.contents(model.rules), result.paths, strict=True))
        destination.announce(job, paths, _raster_titles())
        return result

    return classify


def read_layer(form: Form, **fields: Any) -> Classifying:
    """Return the step that classifies a layer, which is among the `fields` of its request."""
    request = options.read(form, Classification, **fields)
    destination = LayerDestination(form)

    def classify(job: Job, model: Model) -> Result:
        result = classify_job(job.backend, model, request, job.progress)
        if copy := result.classified_layer:
            destination.write(job, copy.layer, copy.fields, style=copy.style)
        job.log(result)
        return result

    return classify
