"""The `fit` job: a knowledge table to a model."""

from dataclasses import replace

import numpy as np

from ..core.classifier import Classifier
from ..core.induction import induce
from ..core.rules import RuleSet
from ..core.settings import Settings
from ..errors import listing, warn
from ..progress import SILENT, Progress
from ..spatial.evaluate import CellColumns
from ..spatial.kinds.base import RasterAttribute
from .binding import absolute
from .model import Labels, Model, Record, Source
from .tabulate import Tabulated


def fit(tabulated: Tabulated, settings: Settings, progress: Progress = SILENT) -> Model:
    tabulated.check_ordered([*settings.gain, *settings.cost])
    reduct, rules = induce(
        tabulated.table, settings, bins=tabulated.bins, weights=tabulated.weights, progress=progress
    )
    rules = replace(rules, row_name=tabulated.row_name, names=tabulated.class_names)
    named = {rule.named for rule in rules}
    if silent := [repr(name) for code, name in enumerate(rules.class_names) if code not in named]:
        cure = "" if settings.balance else "; balancing the classes may help"
        warn(f"no rule concludes {listing(silent)}: the attributes do not set it apart{cure}")
    return model_of(tabulated, reduct, rules, settings.method)


def model_of(tabulated: Tabulated, reduct: list[str], rules: RuleSet, method: str) -> Model:
    table, plan = tabulated.table, tabulated.plan
    classifier = Classifier(rules)
    predicted = classifier.outcomes.classes[classifier(classifier.bins(table.columns))]
    accuracy = round(float(np.average(predicted == table.outcomes(), weights=table.counts)), 4)
    sources = {}
    for attribute in plan.attributes:
        for name in attribute.sources.values():
            bands = (
                plan.sources.raster(name).bands if isinstance(attribute, RasterAttribute) else ()
            )
            sources[name] = Source(
                absolute(plan.sources.references[name]), tuple(b.name for b in bands)
            )
    rows, training = int(table.counts.sum()), tabulated.training
    record = Record(rows, accuracy, plan.left_out, dict(tabulated.dropped), method=method)
    labels = Labels(
        absolute(training.layer),
        tuple(plan.targets),
        training.names,
        absolute(training.mask),
        training.mask is not None,
        training.sample,
        training.presence,
    )
    grid = tabulated.cells.grid if tabulated.cells else None
    rasters = [name for name, source in sources.items() if source.bands]
    if rasters and plan.sources.raster(rasters[0]).grid == grid:
        grid = None
    model = Model(
        table.target, tuple(plan.attributes), reduct, rules, sources, record, grid, labels
    )
    return replace(model, record=replace(record, blank_share=_blank_share(model, tabulated)))


def _blank_share(model: Model, tabulated: Tabulated) -> float | None:
    """Counted on a small grid, and estimated from evenly spread windows on a large one."""
    rasters = [each for each in model.used if isinstance(each, RasterAttribute) and each.blanks_map]
    if tabulated.cells is None or tabulated.plan.per != "cell" or not rasters:
        return None
    read = CellColumns(rasters, tabulated.cells, tabulated.plan.sources)
    windows = tabulated.cells.grid.probes()
    gaps = (read.bands(window).any_gap() for window in windows)
    blank = sum(int(cells.sum()) for cells in gaps if cells is not None)
    return round(blank / sum(window.height * window.width for window in windows), 4)
