"""The `fit` job: a knowledge table to a model."""

from dataclasses import replace

import numpy as np

from ...core.classes import Classes
from ...core.learn.induce import induce
from ...core.learn.settings import Settings
from ...core.predict.classifier import Classifier
from ...core.rules.rule import CategoryScale, RuleSet
from ...errors import warn
from ...names import listing
from ...paths import absolute, with_each_file
from ...progress import SILENT, Progress
from ...spatial.evaluate import CellColumns
from ...spatial.files.containers import with_layer_name
from ...spatial.kinds import Band
from ...spatial.kinds.base import RasterAttribute
from ...spatial.raster.recoding import classes_of
from ..table.build import TrainingTable
from ..table.request import Plan
from .model import Labels, Model, Record, Source


def fit(tabulated: TrainingTable, settings: Settings, progress: Progress = SILENT) -> Model:
    tabulated.check_ordered(settings.criteria)
    reduct, rules = induce(
        tabulated.table, settings, bins=tabulated.bins, weights=tabulated.weights, progress=progress
    )
    rules = replace(rules, row_name=tabulated.row_name, names=tabulated.legend.given_names)
    rules = _with_category_names(rules, tabulated)
    named = {rules.class_names[rule.named] for rule in rules}
    # In a model of change, a class may be one that cells only change from.
    taught = (name for name, total in zip(rules.class_names, rules[0].totals, strict=True) if total)
    if silent := [repr(name) for name in dict.fromkeys(taught) if name not in named]:
        cure = "" if settings.balance else "; balancing the classes may help"
        warn(f"no rule concludes {listing(silent)}: the attributes do not set it apart{cure}")
    return model_of(tabulated, reduct, rules, settings.method)


def _with_category_names(rules: RuleSet, tabulated: TrainingTable) -> RuleSet:
    """Return the rules with the names that a class map gives its codes."""
    scales = dict(rules.scales)
    for each in tabulated.plan.attributes:
        scale = scales.get(each.name)
        if type(each) is Band and isinstance(scale, CategoryScale):
            names = classes_of(tabulated.plan.sources.raster(each.source)).name_of
            named = Classes.named(scale.categories, names)
            scales[each.name] = replace(scale, labels=named.titles if named.given_names else ())
    return replace(rules, scales=scales)


def _source(name: str, plan: Plan) -> Source:
    reference = absolute(plan.sources.references[name])
    readers = [each for each in plan.attributes if name in each.sources.values()]
    of_raster = [each for each in readers if isinstance(each, RasterAttribute)]
    if not of_raster:
        return Source(reference)
    raster = plan.sources.raster(name)
    coded = any(each.reads_codes for each in of_raster)
    return Source(
        reference,
        tuple(band.name for band in raster.bands),
        (classes_of(raster) or None) if coded else None,
        tuple(place for place, band in enumerate(raster.bands, 1) if band.bad),
    )


def model_of(tabulated: TrainingTable, reduct: list[str], rules: RuleSet, method: str) -> Model:
    table, plan = tabulated.table, tabulated.plan
    classifier = Classifier(rules)
    predicted = classifier.outcomes.classes[classifier(classifier.bins(table.columns))]
    accuracy = round(float(np.average(predicted == table.outcomes(), weights=table.counts)), 4)
    used = {name for each in plan.attributes for name in each.sources.values()}
    sources = {name: _source(name, plan) for name in plan.sources.in_order(used)}
    rows, training = int(table.counts.sum()), tabulated.training
    record = Record(rows, accuracy, plan.left_out, dict(tabulated.dropped), method=method)
    labels = Labels(
        with_each_file(absolute(training.layer), with_layer_name),
        tuple(plan.targets),
        training.names,
        absolute(training.mask),
        training.mask is not None,
        training.sample,
        training.background_draw,
    )
    grid = tabulated.cells.grid if tabulated.cells else None
    rasters = [name for name, source in sources.items() if source.bands]
    if rasters and plan.sources.raster(rasters[0]).grid == grid:
        grid = None
    model = Model(
        table.target, tuple(plan.attributes), reduct, rules, sources, record, grid, labels
    )
    return replace(model, record=replace(record, blank_share=_blank_share(model, tabulated)))


def _blank_share(model: Model, tabulated: TrainingTable) -> float | None:
    """Counted on a small grid, and estimated from evenly spread windows on a large one."""
    rasters = [each for each in model.used if isinstance(each, RasterAttribute) and each.blanks_map]
    if tabulated.cells is None or tabulated.plan.per != "cell" or not rasters:
        return None
    read = CellColumns(rasters, tabulated.cells, tabulated.plan.sources)
    windows = tabulated.cells.grid.probes()
    gaps = (read.bands(window).any_gap() for window in windows)
    blank = sum(int(cells.sum()) for cells in gaps if cells is not None)
    return round(blank / sum(window.height * window.width for window in windows), 4)
