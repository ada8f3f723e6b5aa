"""The `classify` job for a vector layer or a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.column import Column
from ...core.predict.first_match import REGIONS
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
from ..output.formats import LAYER_SUFFIXES
from ..output.layers import write_layer
from ..output.style_files import dimension_of, result_legend
from ..output.zones import SCORES, Zones
from ..table.field_checks import without_results
from .request import Classification
from .result import ClassifiedLayer, Decisions, Result, Run
from .thumbnails import feature_pictures
from .tiler import PICTURED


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
    fields = result_fields(run, decided, wanted, zones)
    quantities = [
        each.field or each.name
        for each in bound.attributes
        if isinstance(each, Field) and isinstance(model.rules.scales[each.name], NumericScale)
    ]
    layer = without_results(layer, quantities)
    dimension = dimension_of(layer)
    legend = result_legend(model.rules, wanted, zones)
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
        pictures = feature_pictures(features, decided, run.styles([*wanted, *PICTURED], zones))
    row_name = "feature" if layer.has_geometry else "row"
    result = run.result(run.tally(decided, watch, hectares), row_name, zones)
    paths = (target.path,) if target else ()
    return replace(
        result, paths=paths, pictures=pictures, copy=ClassifiedLayer(layer, fields, style)
    )


def result_fields(
    run: Run, decided: Decisions, contents: Sequence[str], zones: Zones | None
) -> dict[str, Column]:
    rules, outcomes = run.rules, run.outcomes
    by_outcome = {
        "class": Column(outcomes.classes, rules.classes),
        "cf": Column(outcomes.certainty),
        "rule": Column(outcomes.rule.astype(np.int32), gaps=outcomes.rule == 0),
        "region": Column(outcomes.region, REGIONS),
        "lower": Column(outcomes.lower, rules.classes),
        "upper": Column(outcomes.upper, rules.classes),
        "conflict": Column((outcomes.lower > outcomes.upper).view(np.int8), (False, True)),
    }
    fields = {f"gr_{c}": by_outcome[c].take(decided.outcome) for c in contents if c in by_outcome}
    if rules.names:
        fields["gr_name"] = Column.coded(outcomes.classes[decided.outcome], rules.names)
    if zones and decided.score is not None:
        fields["gr_score"] = Column(SCORES[decided.score])
        zone = Column(zones.of_score[decided.score].astype(np.int16), zones.bins.labels)
        fields["gr_zone"] = zone.blank(fields["gr_score"].missing)
    return fields
