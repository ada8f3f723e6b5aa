"""The `classify` job for a vector layer or a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.column import Column
from ...core.rules.rule import NumericScale
from ...errors import InputError
from ...present.qml import rule_based
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, Layer
from ...spatial.evaluate import feature_columns
from ...spatial.kinds import Field
from ...spatial.masks import Mask
from ...spatial.rows import Features
from ...spatial.sources import as_layer
from ...spelling import option_name
from ..model.model import Model
from ..model.rebind import rebind
from ..output.checks import check_output
from ..output.contents import (
    CONTENTS,
    Basis,
    choose_contents,
    field_name,
    layer_legend,
    map_styles,
    with_pictured,
)
from ..output.formats import LAYER_SUFFIXES
from ..output.layers import write_layer
from ..output.style_files import dimension_of
from ..output.zones import Zones
from ..table.field_checks import without_results
from .request import Classification
from .result import ClassifiedLayer, Decisions, Result, Run
from .thumbnails import feature_pictures


def classify_layer(
    backend: Backend, model: Model, job: Classification, progress: Progress = SILENT
) -> Result:
    """Every feature gets a result. Those outside the mask are unclassified."""
    data = backend.open(job.layer, "the layer")
    if not isinstance(data, Layer):
        raise InputError(
            f"{data.name} is a raster, but {option_name('layer')} is a vector layer or a table; "
            f"to map another raster, give it in {option_name('sources')}"
        )
    layer, bound = as_layer(data, "the layer to classify"), rebind(backend, model, job.rebinding)
    inputs = [job.mask, *backend.inputs()]
    target = None if job.output is None else check_output(job.output, LAYER_SUFFIXES, inputs)
    features, run, wanted = (
        Features(backend, layer),
        Run(model.rules, job),
        job.contents(model.rules),
    )
    outside = None if job.mask is None else ~Mask(backend, job.mask).features(features)
    decided, watch = run(
        feature_columns(bound.attributes, features, bound.sources, progress), outside
    )
    decided.outcome[decided.outcome == run.skipped] = run.nothing
    zones = None if decided.score is None else Zones.of(job.zones, decided.score)
    basis = run.basis(zones)
    fields = _result_fields(wanted, basis, decided)
    quantities = [
        each.field or each.name
        for each in bound.attributes
        if isinstance(each, Field) and isinstance(model.rules.scales[each.name], NumericScale)
    ]
    layer = without_results(layer, quantities)
    dimension = dimension_of(layer)
    legend = layer_legend(wanted, basis)
    style = None if dimension is None else rule_based(legend, dimension)
    if target:
        # Only now is it known which files lie behind every virtual source.
        check_output(target, (), backend.inputs())
        progress.report("Writing", 0.0)
        write_layer(backend, target, layer, fields, style=style)
        progress.report("Writing", 1.0)
    hectares, pictures = None, {}
    if job.survey and dimension is not None:
        hectares = np.nan_to_num(features.on_ground().areas()) / 1e4 if dimension == 2 else None
        pictures = feature_pictures(features, decided, map_styles(with_pictured(wanted), basis))
    row_name = "feature" if layer.has_geometry else "row"
    result = run.result(run.tally(decided, watch, hectares), row_name, zones)
    paths = (target.path,) if target else ()
    return replace(
        result, paths=paths, pictures=pictures, copy=ClassifiedLayer(layer, fields, style)
    )


def empty_fields(model: Model, request: Classification) -> dict[str, Column]:
    """Return the fields that classifying a layer would add, with their types but with no rows."""
    contents = choose_contents(
        model.rules, request.outputs, is_layer=True, has_score=request.score is not None
    )
    run = Run(model.rules, request)
    decisions = run.blank(0)
    zones = None if decisions.score is None else Zones.of(request.zones, decisions.score)
    return _result_fields(contents, run.basis(zones), decisions)


def _result_fields(
    contents: Sequence[str], basis: Basis, decisions: Decisions
) -> dict[str, Column]:
    fields = {}
    for name in contents:
        column = CONTENTS[name].column(basis)
        fields[field_name(name)] = column.take(decisions.keys_of(name))
    return fields
