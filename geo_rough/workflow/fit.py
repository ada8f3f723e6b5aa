"""The `fit` job: a knowledge table to a model."""

from dataclasses import replace

import numpy as np

from ..core.classifier import Classifier
from ..core.induction import induce
from ..core.settings import Settings
from ..errors import listing, warn
from ..progress import SILENT, Progress
from ..spatial.evaluate import CellColumns
from ..spatial.grid import Window
from ..spatial.kinds.base import RasterAttribute
from ..spatial.zonal import TILE
from .binding import absolute
from .model import Labels, Model, Record, Source
from .tabulate import Tabulated

_PROBE_REACH, _PROBES = 32, 12
_WHOLE_GRID_CELLS = 4_000_000


def fit(tabulated: Tabulated, settings: Settings, progress: Progress = SILENT) -> Model:
    table, plan = tabulated.table, tabulated.plan
    reduct, rules = induce(
        table, settings, bins=tabulated.bins, weights=tabulated.weights, progress=progress
    )
    names = tuple(tabulated.names[label] for label in rules.classes) if tabulated.names else ()
    rules = replace(rules, row_name=tabulated.row_name, names=names)
    concluded = {code for rule in rules for code in rule.concludes}
    if silent := [
        repr(name) for code, name in enumerate(rules.class_names) if code not in concluded
    ]:
        warn(f"no rule concludes {listing(silent)}: the attributes do not set it apart")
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
    record = Record(rows, accuracy, plan.left_out, dict(tabulated.dropped), method=settings.method)
    labels = Labels(
        absolute(training.layer),
        tuple(plan.targets),
        training.names,
        absolute(training.mask),
        training.mask is not None,
        training.sample,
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
    read, whole = (
        CellColumns(rasters, tabulated.cells, tabulated.plan.sources),
        tabulated.cells.grid.window,
    )
    windows = list(whole.tiles(*TILE))
    if whole.height * whole.width > _WHOLE_GRID_CELLS:
        rows, cols = ((np.arange(_PROBES) + 0.5) * size // _PROBES for size in whole.shape)
        probes = (
            Window(int(row), int(col), 1, 1).grown(_PROBE_REACH) for row in rows for col in cols
        )
        windows = [probe.clipped(whole) or whole for probe in probes]
    gaps = (read.bands(window).any_gap() for window in windows)
    blank = sum(int(cells.sum()) for cells in gaps if cells is not None)
    return round(blank / sum(window.height * window.width for window in windows), 4)
