"""The `classify` job for a vector layer or a table."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.columns import Column
from ..core.deciding import REGIONS, UNCLASSIFIED
from ..errors import InputError
from ..present.qml import rule_based
from ..progress import SILENT, Progress
from ..spatial.backend import Backend, Layer
from ..spatial.evaluate import feature_columns
from ..spatial.masks import Mask
from ..spatial.placed import Features
from ..spatial.sources import as_layer
from .classification import Classification
from .fields import without_results
from .model import Model
from .outputs import LAYER_SUFFIXES, check_output, write_layer
from .rebinding import rebind
from .results import Result, Run
from .styles import dimension_of, result_legend


@dataclass(frozen=True)
class Classified:
    layer: Layer
    """The input, without the fields of any earlier result."""
    fields: dict[str, Column]
    result: Result
    style: str | None


def classify_layer(
    backend: Backend, model: Model, job: Classification, progress: Progress = SILENT
) -> Classified:
    """Every feature gets a result. Those outside the mask are unclassified."""
    data = backend.open(job.layer, "the layer")
    if not isinstance(data, Layer):
        raise InputError(
            f"{data.name} is a raster, but LAYER is a vector layer or a table; "
            f"to map another raster, give it as --raster {data.name}"
        )
    layer, wanted, bound = (
        as_layer(data, "LAYER"),
        job.contents,
        rebind(backend, model, job.rebinding),
    )
    inputs = [job.layer, job.mask, *bound.sources.references.values()]
    target = None if job.output is None else check_output(job.output, LAYER_SUFFIXES, inputs)
    features, run = Features(backend, layer), Run(model.rules, partial=job.partial)
    outside = None if job.mask is None else ~Mask(backend, job.mask).features(features)
    outcome = run(feature_columns(bound.attributes, features, bound.sources, progress), outside)
    outcome = np.where(outcome == run.skipped, UNCLASSIFIED, outcome)
    rules, outcomes = model.rules, run.outcomes
    classes, rule = outcomes.classes[outcome], outcomes.rule[outcome].astype(np.int32)
    columns = {
        "class": Column(classes, rules.classes),
        "cf": Column(outcomes.certainty[outcome]),
        "rule": Column(rule, gaps=rule == 0),
        "region": Column(outcomes.region[outcome], REGIONS),
    }
    fields = {f"gr_{name}": columns[name] for name in wanted}
    if rules.names:
        fields["gr_name"] = Column.coded(classes, rules.names)
    layer = without_results(layer)
    dimension = dimension_of(layer)
    style = None if dimension is None else rule_based(result_legend(rules, wanted), dimension)
    if target:
        # Only now is it known which files lie behind every virtual source.
        check_output(target, (), backend.opened())
        progress.report("Writing", 0.0)
        write_layer(backend, target, layer, fields, style=style)
        progress.report("Writing", 1.0)
    result = run.finish(
        "feature" if layer.has_geometry else "row", len(layer), [target.path] if target else []
    )
    result.regions["unclassified"] += result.nodata
    return Classified(layer, fields, replace(result, nodata=0), style)
