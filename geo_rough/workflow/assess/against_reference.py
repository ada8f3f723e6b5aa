"""The `assess` job against a separate reference layer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.column import Category
from ...core.predict.first_match import REGION_NAMES
from ...core.predict.score import STEPS
from ...core.rules.rule import RuleSet
from ...errors import InputError, note, silenced, warn
from ...names import counted, listing
from ...options import check_options, option
from ...paths import FileReference
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spatial.files.containers import with_layer_name
from ..classify.request import Classification
from ..classify.result import Result
from ..model.model import Model
from ..model.rebind import Rebinding, rebind
from ..model.retabulate import retabulate
from ..shared_options import mask_option, roc_class_option
from ..table.build import TrainingTable
from ..table.request import Training
from .finished_map import READ, finished_map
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


def _truth(rules: RuleSet, rows: TrainingTable) -> tuple[Array, list[str]]:
    """The reference's classes as positions among names: the map's, and then any more."""
    names = list(rules.class_names)
    theirs = rows.legend
    positions = theirs.positions_in(rules.legend)
    more = [name for name, found in zip(theirs.names, positions, strict=True) if found is None]
    met = {names[found] for found in positions if found is not None}
    if more and len(met) < len(set(names)):
        raise InputError(
            f"the reference has another legend: its classes are {listing(theirs.names)}, but the "
            f"map's are {listing(names)}; choose the field that holds those, or rename them"
        )
    if more:
        warn(f"the map has no class {listing(more)}, so it is wrong wherever the reference has")
    codes = [
        len(names) + more.index(name) if found is None else found
        for name, found in zip(theirs.names, positions, strict=True)
    ]
    return np.array(codes)[rows.table.outcomes()], names + more


def _rows(
    backend: Backend, model: Model, asked: Reference, progress: Progress, *, all_attributes: bool
) -> TrainingTable:
    bound = rebind(backend, model, asked.rebinding, model.attributes if all_attributes else None)
    labels = Training(asked.layer, asked.target, mask=asked.mask, sample=_MAX_CELLS)
    rows = retabulate(backend, model, bound, labels, progress, reference=True)
    shapes = rows.layer.shapes() if rows.layer and asked.probability_sample else None
    if shapes and rows.plan.per == "cell" and (shapes.dimensions() > 0).any():
        raise InputError(
            "the cells of polygons are no probability sample; use a point for each unit"
        )
    return rows


def _assessment(
    found: Predictions,
    names: list[str],
    rows: TrainingTable,
    mapped: Result | None,
    asked: Reference,
    ordered: bool,
) -> Assessment:
    file = FileReference.of(asked.layer)
    name = file.path.name if file else "the reference"
    method = f"against {counted(len(found.truth), rows.row_name)} of {name}"
    absent = np.flatnonzero(np.bincount(found.truth, minlength=len(names)) == 0).tolist()
    return assessment_of(
        *(found, names, method),
        reasons=dict.fromkeys(absent, "not validated: the reference has none"),
        mapped=mapped,
        ordered=ordered,
        probability_sample=asked.probability_sample,
    )


def assess_model(
    backend: Backend, model: Model, asked: Reference, progress: Progress = SILENT
) -> tuple[Assessment, Result | None]:
    """The assessment, and the survey of the model's map."""
    rows, rules = _rows(backend, model, asked, progress, all_attributes=False), model.rules
    own, reference = (
        FileReference.of(each) for each in (model.labels and model.labels.reference, asked.layer)
    )
    if (
        own
        and reference
        and own.path.exists()
        and with_layer_name(own).key == with_layer_name(reference).key
    ):
        warn(
            "the reference is the training data, so this flatters; assess the training data itself"
        )
    truth, names = _truth(rules, rows)
    found = Predictions.none(truth, event_class(rules.legend, asked.score, rules[0].totals))
    found.fill(slice(None), rules, rows.table.columns)
    # A model of features has no map of its own, but it has one of the reference.
    layer = None if rows.plan.per == "cell" else asked.layer
    if layer is not None and asked.probability_sample:
        raise InputError("areas need the whole map; classify the layer, and assess that file")
    job = Classification(layer=layer, mask=asked.mask, rebinding=asked.rebinding)
    mapped = survey(backend, model, job, asked.score, progress)
    return _assessment(found, names, rows, mapped, asked, rules.decider == "dominance"), mapped


def assess_map(
    backend: Backend, reference: object, asked: Reference, progress: Progress = SILENT
) -> tuple[Assessment, Result | None]:
    """CF and regions count too, where they lie beside a raster or are fields of a layer."""
    finished = finished_map(backend, reference, progress)
    model, (whole, job) = finished.model, finished.whole
    rows = _rows(backend, model, asked, progress, all_attributes=True)
    truth, names = _truth(model.rules, rows)
    found, columns = Predictions.none(truth, []), rows.table.columns
    found.fill(slice(None), model.rules, columns)
    found.cf[:] = columns["cf"].floats() if "cf" in columns else np.nan
    found.region[:], on_map = -1, ~columns[READ].missing
    if (regions := columns.get("region")) is not None:
        codes: dict[object, int] = {
            key: n for n, name in enumerate(REGION_NAMES) for key in (name, n + 1)
        }
        found.region[:], on_map = (
            [codes.get(key, -1) for key in regions.to_list()],
            ~regions.missing,
        )
    if not on_map.any():
        raise InputError("no feature of the reference lies on the map; check both layers' CRS")
    if not on_map.all():
        note(f"left out of the assessment: features that are off the map: {(~on_map).sum():,}")
    with silenced():
        job = replace(job, mask=asked.mask, survey=True)
        mapped = survey(backend, whole, job, None, progress)
    mapped = replace(
        mapped, pictures={"class": mapped.pictures["class"]} if mapped.pictures else {}
    )
    found = found.take(on_map)
    if len(model.rules.classes) == 2 and "cf" in columns:
        (event,) = event_class(
            model.rules.legend, asked.score, np.bincount(truth, minlength=2).tolist()
        )
        sure = np.nan_to_num(found.cf, nan=0.5)
        found.scores[event] = np.rint(
            STEPS * np.where(found.classes == event, sure, 1 - sure)
        ).astype(int)
    assessment = _assessment(
        found, names, rows, replace(mapped, zone_bins=None), asked, ordered=False
    )
    return replace(assessment, zones=[]), mapped
