"""Approximations as maps: each feature's or cell's region, and its rough membership."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.arrays import Array, count_pairs, look_up
from ...core.binning.methods import for_exact_methods
from ...core.column import Category, Column
from ...core.rough.approximations import lower, upper
from ...core.rules.granule_index import GranuleIndex
from ...core.rules.scales import scale_of
from ...errors import InputError
from ...present import qml
from ...present.expressions import constant
from ...present.legends import Entry, class_colours
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, Layer
from ...spatial.evaluate import CellColumns, feature_columns
from ...spatial.grid import Window
from ...spatial.masks import Mask
from ...spatial.rows import Features
from ...threads import map_threads
from ..output.checks import check_output
from ..output.contents import MapStyle
from ..output.formats import LAYER_SUFFIXES
from ..output.layers import write_layer
from ..output.rasters import MapCells, map_target, write_maps
from ..output.style_files import dimension_of
from ..table.build import TrainingTable
from ..table.field_checks import on_scales, without_results

MEMBERSHIP_TITLE = "Rough membership"
_BOUNDARY, _NEGATIVE = Entry("boundary", (253, 184, 99)), Entry("negative", (235, 235, 235))
_UNSEEN = Entry("unlike any training row", (120, 120, 120))


class ApproximationResult:
    """Of one class, or with no `label` of all: a granule's membership is then its largest."""

    def __init__(self, tabulated: TrainingTable, label: Category | None, beta: float) -> None:
        table, bins = for_exact_methods(tabulated.table, tabulated.bins)
        if table.decision is None:
            raise InputError("a map of approximations needs classes; name the target field")
        self._scales = {name: scale_of(table, name, bins.get(name)) for name in table.columns}
        self._index = GranuleIndex(self._scales, table.columns)
        shape = int(self._index.granules.max()) + 1, len(table.classes)
        counts = count_pairs(self._index.granules, table.outcomes(), shape, table.counts)
        names = tabulated.legend.titles
        entries = list(map(Entry, (f"lower: {name}" for name in names), class_colours(names)))
        sizes = counts.sum(axis=1)
        if label is None:
            inside = counts.max(axis=1)
            region = np.where(lower(inside, sizes, beta), counts.argmax(axis=1), len(entries))
            self.entries = [*entries, _BOUNDARY, _UNSEEN]
        else:
            inside = counts[:, tabulated.legend.position(label, "the table")]
            region = 2 - upper(inside, sizes, beta).astype(int) - lower(inside, sizes, beta)
            self.entries = [Entry("lower", (33, 102, 172)), _BOUNDARY, _NEGATIVE, _UNSEEN]
        self.region: Array = np.append(region, len(self.entries) - 1)
        self.membership: Array = np.append(inside / sizes, np.nan)

    def granules(self, columns: Mapping[str, Column]) -> Array:
        return self._index(on_scales(columns, self._scales))


@dataclass(frozen=True)
class Regions:
    layer: Layer
    fields: dict[str, Column]
    style: str | None


def approximate_layer(
    backend: Backend,
    tabulated: TrainingTable,
    found: ApproximationResult,
    output: object = None,
    progress: Progress = SILENT,
) -> Regions:
    """Every feature of the training layer, also those that have no class."""
    if tabulated.layer is None:
        raise InputError("the approximations of a label raster are a raster; write a .tif")
    plan, layer = tabulated.plan, tabulated.layer
    columns = feature_columns(plan.attributes, Features(backend, layer), plan.sources, progress)
    granule, names = found.granules(columns), tuple(entry.name for entry in found.entries)
    fields = {
        "gr_region": Column(found.region[granule], names),
        "gr_member": Column(found.membership[granule]),
    }
    regions = [
        qml.Branch(name, f'"gr_region" = {constant(name, "qgis")}', colour)
        for name, colour in found.entries
    ]
    groups = [
        qml.Branch("Region", children=regions),
        qml.Branch(MEMBERSHIP_TITLE, children=qml.steps('"gr_member"'), shown=False),
    ]
    dimension, layer = dimension_of(layer), without_results(layer)
    style = None if dimension is None else qml.rule_based(groups, dimension)
    if output is not None:
        target = check_output(output, LAYER_SUFFIXES, backend.inputs())
        write_layer(backend, target, layer, fields, style=style)
    return Regions(layer, fields, style)


def approximate_grid(
    backend: Backend,
    tabulated: TrainingTable,
    found: ApproximationResult,
    output: object,
    progress: Progress = SILENT,
) -> list[Path]:
    """The regions, and beside them the membership."""
    plan, cells, mask = tabulated.plan, tabulated.cells, tabulated.training.mask
    if cells is None:
        raise InputError("a raster needs a grid; add a raster or a cell size, or write a layer")
    inside = None if mask is None else Mask(backend, mask).cells(cells)
    read = MapCells(CellColumns(plan.attributes, cells, plan.sources), inside)
    styles = {
        "region": MapStyle(
            np.append(found.region + 1, 255).astype(np.uint8), dict(enumerate(found.entries, 1))
        ),
        "membership": MapStyle(
            np.append(found.membership, np.nan).astype(np.float32), {}, MEMBERSHIP_TITLE
        ),
    }

    def work(window: Window) -> list[Array]:
        tile, skip = read(window)
        granule = (
            np.where(skip, -1, found.granules(tile.columns)) if tile else np.full(len(skip), -1)
        )
        return [look_up(s.values, granule).reshape(window.shape) for s in styles.values()]

    windows = read.windows(cells.grid)
    tiles = map_threads(work, windows)
    return write_maps(backend, cells.grid, map_target(output), styles, windows, tiles, progress)


def write_approximations(
    backend: Backend,
    tabulated: TrainingTable,
    found: ApproximationResult,
    output: object,
    progress: Progress = SILENT,
) -> list[Path]:
    """As rasters or as a layer, by the output's name."""
    if Path(str(output)).suffix.lower() in ("", ".tif", ".tiff"):
        return approximate_grid(backend, tabulated, found, output, progress)
    approximate_layer(backend, tabulated, found, output, progress)
    return [check_output(output, (), ()).path]
