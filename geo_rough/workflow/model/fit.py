"""The `fit` job: a knowledge table to a model."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...core.classes import Classes
from ...core.learn.choose.folds import Holdout
from ...core.learn.induce import Learned, induce
from ...core.learn.settings import Settings
from ...core.predict.classifier import Classifier
from ...core.rules.rule import CategoryScale, RuleSet
from ...errors import warn
from ...names import listing
from ...paths import absolute, with_each_file
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spatial.evaluate import CellColumns
from ...spatial.files.containers import with_layer_name
from ...spatial.grid import Grid
from ...spatial.kinds.base import RasterAttribute
from ...spatial.raster.recoding import classes_of
from ..folds.groups import TooFewError, make_folds
from ..folds.leakage import holdout_of
from ..table.build import TrainingTable
from ..table.request import Plan
from .model import Labels, Model, Record, Source

_SHARE_DIGITS = 4


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, with what an assessment can use again."""

    model: Model
    learned: Learned
    holdout: Holdout | None


def fit(
    backend: Backend, training_table: TrainingTable, settings: Settings, progress: Progress = SILENT
) -> Model:
    """Learn rules from a table, and return them as a model. It validates on the usual folds."""
    holdout = None
    # Where rows are merged, or their groups are too few, learning deals single objects into folds.
    if settings.validates and training_table.table.counts.max() == 1:
        with suppress(TooFewError):
            folds = make_folds(backend, training_table, seed=settings.seed)
            holdout = holdout_of(backend, training_table, folds)
    return fit_on(holdout, training_table, settings, progress).model


def fit_on(
    holdout: Holdout | None, training_table: TrainingTable, settings: Settings, progress: Progress
) -> Fitted:
    """Learn a model, with these folds to choose its attributes and its number of rules."""
    training_table.check_ordered(settings.criteria)
    learned = induce(training_table.table, training_table.task(settings, progress), holdout)
    names = training_table.legend.given_names
    rules = replace(learned.rules, row_name=training_table.row_name, names=names)
    rules = _with_category_names(rules, training_table.plan)
    _warn_of_classes_without_rules(rules, settings)
    model = model_of(training_table, learned.reduct, rules, settings.method)
    record = replace(model.record, balance=settings.balance, selection=learned.selection)
    return Fitted(replace(model, record=record), learned, holdout)


def _with_category_names(rules: RuleSet, plan: Plan) -> RuleSet:
    """Return the rules with the names that a class map gives its codes."""
    scales = dict(rules.scales)
    for attribute in plan.attributes:
        scale = scales.get(attribute.name)
        if attribute.is_plain_band and isinstance(scale, CategoryScale):
            names = classes_of(plan.sources.raster(attribute.source)).name_of
            legend = Classes.named(scale.categories, names)
            labels = legend.titles if legend.given_names else ()
            scales[attribute.name] = replace(scale, labels=labels)
    return replace(rules, scales=scales)


def _warn_of_classes_without_rules(rules: RuleSet, settings: Settings) -> None:
    concluded = {rules.class_names[rule.named] for rule in rules}
    # In a model of change, a class may be one that cells only change from.
    totals = zip(rules.class_names, rules[0].totals, strict=True)
    trained = dict.fromkeys(name for name, total in totals if total)
    missing = [repr(name) for name in trained if name not in concluded]
    if missing and settings.rules != "possible":
        cure = "" if settings.balance else "; balancing the classes may help"
        warn(f"no rule concludes {listing(missing)}: the attributes do not set it apart{cure}")


def model_of(
    training_table: TrainingTable, reduct: list[str], rules: RuleSet, method: str
) -> Model:
    """Return the model of some rules, with their record on a table and its data's whereabouts."""
    table = training_table.table
    plan = training_table.plan
    is_right = Classifier(rules).predict(table.columns) == table.outcomes()
    accuracy = float(np.average(is_right, weights=table.counts))
    used = {name for attribute in plan.attributes for name in attribute.sources.values()}
    sources = {name: _source(name, plan) for name in plan.sources.in_order(used)}
    record = Record(
        rows=int(table.counts.sum()),
        accuracy=round(accuracy, _SHARE_DIGITS),
        left_out=plan.left_out,
        dropped=dict(training_table.dropped),
        blank_share=_blank_share(training_table, rules),
        method=method,
    )
    return Model(
        target=table.target,
        attributes=tuple(plan.attributes),
        reduct=reduct,
        rules=rules,
        sources=sources,
        record=record,
        grid=_chosen_grid(training_table, sources),
        labels=_labels(training_table),
    )


def _source(name: str, plan: Plan) -> Source:
    reference = absolute(plan.sources.references[name])
    raster_readers = [
        attribute
        for attribute in plan.attributes
        if isinstance(attribute, RasterAttribute) and name in attribute.sources.values()
    ]
    if not raster_readers:
        return Source(reference)
    raster = plan.sources.raster(name)
    classes = None
    if any(attribute.reads_codes for attribute in raster_readers):
        classes = classes_of(raster) or None
    bad_bands = tuple(position for position, band in enumerate(raster.bands, 1) if band.bad)
    return Source(reference, tuple(band.name for band in raster.bands), classes, bad_bands)


def _labels(training_table: TrainingTable) -> Labels:
    training = training_table.training
    return Labels(
        reference=with_each_file(absolute(training.layer), with_layer_name),
        fields=tuple(training_table.plan.targets),
        names=training.names,
        mask=absolute(training.mask),
        masked=training.mask is not None,
        sample=training.sample,
        presence=training.background_draw,
    )


def _chosen_grid(training_table: TrainingTable, sources: Mapping[str, Source]) -> Grid | None:
    """Return the grid of training, unless it is simply that of the first raster."""
    grid = training_table.cells.grid if training_table.cells else None
    rasters = [name for name, source in sources.items() if source.bands]
    if rasters and training_table.plan.sources.raster(rasters[0]).grid == grid:
        return None
    return grid


def _blank_share(training_table: TrainingTable, rules: RuleSet) -> float | None:
    """Return the share of the grid where a raster that the rules use is nodata.

    It is counted on a small grid, and estimated from evenly spread windows on a large one.
    """
    plan = training_table.plan
    cells = training_table.cells
    used = [attribute for attribute in plan.attributes if attribute.name in rules.inputs]
    rasters = [
        attribute
        for attribute in used
        if isinstance(attribute, RasterAttribute) and attribute.blanks_map
    ]
    if cells is None or plan.per != "cell" or not rasters:
        return None
    read = CellColumns(rasters, cells, plan.sources)
    blank = 0
    probed = 0
    for window in cells.grid.probes():
        probed += window.height * window.width
        gaps = read.bands(window).any_gap()
        if gaps is not None:
            blank += int(gaps.sum())
    return round(blank / probed, _SHARE_DIGITS)
