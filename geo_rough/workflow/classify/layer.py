"""The `classify` job for a vector layer or a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...core.rules.rule import CategoryScale, RuleSet
from ...errors import InputError
from ...present.qml import rule_based
from ...progress import SILENT, Progress
from ...spatial.backend import POLYGON, Backend, Layer
from ...spatial.evaluate import feature_columns
from ...spatial.kinds import Field
from ...spatial.masks import Mask
from ...spatial.rows import SQUARE_METRES_PER_HECTARE, Features
from ...spatial.sources import as_layer
from ...spelling import option_name
from ..model.model import Model
from ..model.rebind import Binding, rebind
from ..output.checks import check_output
from ..output.contents import (
    CONTENTS,
    Basis,
    choose_contents,
    field_name,
    layer_legend,
    map_styles,
    only_pictured,
    with_pictured,
)
from ..output.formats import LAYER_SUFFIXES
from ..output.layers import LayerCopy, write_layer
from ..output.style_files import dimension_of
from ..output.zones import Zones
from ..table.field_checks import without_results
from .applier import RuleApplier
from .request import Classification
from .result import Decisions, Result
from .thumbnails import feature_pictures


def classify_layer(
    backend: Backend, model: Model, request: Classification, progress: Progress = SILENT
) -> Result:
    """Classify every feature of the request's layer. Those outside the mask are unclassified."""
    layer = _open_layer(backend, request.layer)
    binding = rebind(backend, model, request.rebinding)
    target = None
    if request.output is not None:
        target = check_output(request.output, LAYER_SUFFIXES, [request.mask, *backend.inputs()])
    features = Features(backend, layer)
    applier = RuleApplier(model.rules, request)
    contents = request.contents(model.rules)

    outside = None if request.mask is None else ~Mask(backend, request.mask).features(features)
    columns = feature_columns(binding.attributes, features, binding.sources, progress)
    decisions, drift = applier.decide(columns, outside)
    decisions.outcome[decisions.outcome == applier.skipped] = applier.unclassified
    basis = applier.basis(_zones(request, decisions))

    fields = _result_fields(contents, basis, decisions)
    layer = without_results(layer, _quantity_fields(binding, model.rules))
    dimension = dimension_of(layer)
    style = None if dimension is None else rule_based(layer_legend(contents, basis), dimension)
    if target:
        # Only now is it known which files lie behind every virtual source.
        check_output(target, (), backend.inputs())
        progress.report("Writing", 0.0)
        write_layer(backend, target, layer, fields, style=style)
        progress.report("Writing", 1.0)

    hectares = None
    pictures = {}
    if request.survey and dimension is not None:
        if dimension == POLYGON:
            hectares = _hectares(features)
        styles = only_pictured(map_styles(with_pictured(contents), basis))
        pictures = feature_pictures(features, decisions, styles)
    tally = applier.tally(decisions, drift, hectares)
    return replace(
        tally.summarize(basis, "feature" if layer.has_geometry else "row"),
        paths=(target.path,) if target else (),
        pictures=pictures,
        classified_layer=LayerCopy(layer, fields, style),
    )


def empty_fields(model: Model, request: Classification) -> dict[str, Column]:
    """Return the fields that classifying a layer would add, with their types but with no rows."""
    contents = choose_contents(
        model.rules, request.outputs, is_layer=True, has_score=request.score is not None
    )
    applier = RuleApplier(model.rules, request)
    decisions = applier.all_skipped(0)
    return _result_fields(contents, applier.basis(_zones(request, decisions)), decisions)


def _open_layer(backend: Backend, reference: object) -> Layer:
    data = backend.open(reference, "the layer")
    if not isinstance(data, Layer):
        raise InputError(
            f"{data.name} is a raster, but {option_name('layer')} is a vector layer or a table; "
            f"to map another raster, give it in {option_name('sources')}"
        )
    return as_layer(data, "the layer to classify")


def _zones(request: Classification, decisions: Decisions) -> Zones | None:
    return None if decisions.score is None else Zones.of(request.zones, decisions.score)


def _result_fields(
    contents: Sequence[str], basis: Basis, decisions: Decisions
) -> dict[str, Column]:
    fields = {}
    for name in contents:
        column = CONTENTS[name].column(basis)
        fields[field_name(name)] = column.take(decisions.keys_of(name))
    return fields


def _quantity_fields(binding: Binding, rules: RuleSet) -> list[str]:
    """Return the layer's fields that the rules read as numbers."""
    return [
        attribute.field or attribute.name
        for attribute in binding.attributes
        if isinstance(attribute, Field)
        and not isinstance(rules.scales.get(attribute.name), CategoryScale)
    ]


def _hectares(features: Features) -> Array:
    square_metres = np.nan_to_num(features.on_ground().areas())
    return np.asarray(square_metres / SQUARE_METRES_PER_HECTARE)
