"""The `assess` job against a separate reference layer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.column import Category
from ...core.predict.score import STEPS
from ...errors import InputError, note, warn
from ...names import counted, listing
from ...options import check_options, option
from ...paths import FileReference
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spatial.files.containers import with_layer_name
from ..classify.request import Classification
from ..classify.result import Result
from ..model.model import Model
from ..model.rebind import Binding, Rebinding, rebind
from ..model.retabulate import retabulate
from ..shared_options import mask_option, roc_class_option
from ..table.build import TrainingTable
from ..table.request import Training
from .finished_map import finished_map
from .predictions import Predictions
from .result import Assessment, assessment_of
from .validate import event_class, survey

_MAX_CELLS = 2_000_000


@dataclass(frozen=True)
class Reference:
    """Places whose class is known, to check a model or a map against."""

    layer: object
    target: Sequence[str] = ()
    rebinding: Rebinding = field(default_factory=Rebinding)

    probability_sample: bool = option(
        False,
        "The points are a random sample",
        "The reference is a random sample of points, so estimate areas too.",
    )
    score: Category | None = roc_class_option()
    mask: Any = mask_option()

    def __post_init__(self) -> None:
        check_options(self)


def assess_model(
    backend: Backend, model: Model, reference: Reference, progress: Progress = SILENT
) -> tuple[Assessment, Result]:
    """Return a model's assessment, and the survey of its map."""
    rules = model.rules
    bound = rebind(backend, model, reference.rebinding)
    rows = _reference_rows(backend, model, bound, reference, progress)
    if _is_training_data(reference.layer, model):
        warn(
            "the reference is the training data, so this flatters; assess the training data itself"
        )
    truth, names = _truth(rules.legend, rows)
    scored = event_class(rules.legend, reference.score, rules[0].totals)
    predictions = Predictions.of(truth, scored, rules, rows.table.columns)
    # A model of features has no map of its own, but it has one of the reference.
    layer = None if rows.plan.per == "cell" else reference.layer
    if layer is not None and reference.probability_sample:
        raise InputError("areas need the whole map; classify the layer, and assess that file")
    request = Classification(layer=layer, mask=reference.mask, rebinding=reference.rebinding)
    mapped = survey(backend, model, request, reference.score, progress)
    assessment = _assessment(
        predictions, names, rows, mapped, reference, ordered=rules.deciding.ordered
    )
    return assessment, mapped


def assess_map(
    backend: Backend, subject: object, reference: Reference, progress: Progress = SILENT
) -> tuple[Assessment, Result]:
    """Return a finished map's assessment, and its survey.

    CF and regions count too, where they lie beside a raster or are fields of a layer.
    """
    finished = finished_map(backend, subject, progress)
    reader = finished.reader
    legend = reader.rules.legend
    bound = rebind(backend, reader, reference.rebinding, reader.attributes)
    rows = _reference_rows(backend, reader, bound, reference, progress)
    truth, names = _truth(legend, rows)
    on_map = finished.covers(rows.table.columns)
    if not on_map.any():
        raise InputError("no feature of the reference lies on the map; check both layers' CRS")
    if not on_map.all():
        note(f"left out of the assessment: features that are off the map: {(~on_map).sum():,}")
    mapped = finished.survey(backend, reference.mask, progress)
    predictions = finished.predictions(truth, rows.table.columns).take(on_map)
    if len(legend) == 2 and finished.has_cf:
        totals = np.bincount(truth, minlength=2).tolist()
        (event,) = event_class(legend, reference.score, totals)
        predictions = replace(predictions, scores={event: _scores_from_cf(predictions, event)})
    # The survey's zones are not cut from these scores, so none are reported.
    without_zones = replace(mapped, zone_bins=None, zones={}, zone_hectares={})
    assessment = _assessment(predictions, names, rows, without_zones, reference, ordered=False)
    return replace(assessment, zones=[]), mapped


def _reference_rows(
    backend: Backend, model: Model, bound: Binding, reference: Reference, progress: Progress
) -> TrainingTable:
    labels = Training(reference.layer, reference.target, mask=reference.mask, sample=_MAX_CELLS)
    rows = retabulate(backend, model, bound, labels, progress, reference=True)
    if reference.probability_sample and rows.layer and rows.plan.per == "cell":
        shapes = rows.layer.shapes()
        if shapes and (shapes.dimensions() > 0).any():
            raise InputError(
                "the cells of polygons are no probability sample; use a point for each unit"
            )
    return rows


def _is_training_data(layer: object, model: Model) -> bool:
    trained_on = FileReference.of(model.labels.reference) if model.labels else None
    file = FileReference.of(layer)
    if not (trained_on and file and trained_on.path.exists()):
        return False
    return with_layer_name(trained_on).key == with_layer_name(file).key


def _truth(legend: Classes, rows: TrainingTable) -> tuple[Array, list[str]]:
    """Return each row's true class as a position, and the names: the map's, then any more."""
    names = list(legend.names)
    extra_names = []
    matched_names = set()
    codes = []
    for name, position in zip(rows.legend.names, rows.legend.positions_in(legend), strict=True):
        if position is None:
            extra_names.append(name)
            codes.append(len(names) + extra_names.index(name))
        else:
            matched_names.add(names[position])
            codes.append(position)
    if extra_names and matched_names != set(names):
        raise InputError(
            f"the reference has another legend: its classes are {listing(rows.legend.names)}, but "
            f"the map's are {listing(names)}; choose the field that holds those, or rename them"
        )
    if extra_names:
        warn(
            f"the map has no class {listing(extra_names)}, "
            "so it is wrong wherever the reference has"
        )
    return np.array(codes)[rows.table.outcomes()], names + extra_names


def _scores_from_cf(predictions: Predictions, event: int) -> Array:
    """Score one of two classes: by the CF where it is mapped, and elsewhere by 1 - CF."""
    cf = np.nan_to_num(predictions.cf, nan=0.5)
    chance = np.where(predictions.classes == event, cf, 1 - cf)
    return np.asarray(np.rint(STEPS * chance).astype(int))


def _assessment(
    predictions: Predictions,
    names: list[str],
    rows: TrainingTable,
    mapped: Result,
    reference: Reference,
    *,
    ordered: bool,
) -> Assessment:
    file = FileReference.of(reference.layer)
    name = file.path.name if file else "the reference"
    method = f"against {counted(len(predictions.truth), rows.row_name)} of {name}"
    totals = np.bincount(predictions.truth, minlength=len(names))
    absent = np.flatnonzero(totals == 0).tolist()
    return assessment_of(
        predictions,
        names,
        method,
        reasons=dict.fromkeys(absent, "not validated: the reference has none"),
        mapped=mapped,
        ordered=ordered,
        probability_sample=reference.probability_sample,
    )
