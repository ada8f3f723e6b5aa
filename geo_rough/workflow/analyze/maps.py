"""Approximations as maps: each feature's or cell's region, and its rough membership."""

from collections.abc import Mapping, Sequence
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
from ...present.legends import Entry, class_colours
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spatial.evaluate import CellColumns, feature_columns
from ...spatial.grid import Window
from ...spatial.masks import Mask
from ...spatial.rows import Features
from ...threads import map_threads
from ..output.checks import RASTER_SUFFIXES, check_output
from ..output.contents import MEMBERSHIP_FIELD, MapStyle, field_name, value_branches
from ..output.formats import LAYER_SUFFIXES
from ..output.layers import LayerCopy, write_layer
from ..output.rasters import MapCells, map_target, write_maps
from ..output.style_files import dimension_of
from ..table.build import TrainingTable
from ..table.field_checks import on_scales, without_results

MEMBERSHIP_TITLE = "Rough membership"
_LOWER = Entry("lower", (33, 102, 172))
_BOUNDARY = Entry("boundary", (253, 184, 99))
_NEGATIVE = Entry("negative", (235, 235, 235))
_UNSEEN = Entry("unlike any training row", (120, 120, 120))
_NODATA = -1
"""In place of a granule, this looks up the last value of a style, which is nodata."""


class GranuleRegions:
    """The region and the rough membership of each granule of a training table.

    Parameters
    ----------
    training_table : TrainingTable
    label : optional
        The class to approximate. With none, every class has its lower approximation, and a
        granule's membership is its largest.
    beta : float
        The admissible error.

    Attributes
    ----------
    entries : list of Entry
        The name and the colour of each region.
    region : array
        Each granule's position in `entries`. The last item is for a granule that the table lacks.
    membership : array
        Each granule's rough membership, with NaN as that last item.
    """

    def __init__(self, training_table: TrainingTable, label: Category | None, beta: float) -> None:
        table, bins = for_exact_methods(training_table.table, training_table.bins)
        if table.decision is None:
            raise InputError("a map of approximations needs classes; name the target field")
        self._scales = {name: scale_of(table, name, bins.get(name)) for name in table.columns}
        self._index = GranuleIndex(self._scales, table.columns)
        shape = (int(self._index.granules.max()) + 1, len(table.classes))
        counts = count_pairs(self._index.granules, table.outcomes(), shape, table.counts)
        sizes = counts.sum(axis=1)
        if label is None:
            inside = counts.max(axis=1)
            lower_entries = _lower_entries(training_table.legend.titles)
            self.entries = [*lower_entries, _BOUNDARY, _UNSEEN]
            boundary = len(lower_entries)
            region = np.where(lower(inside, sizes, beta), counts.argmax(axis=1), boundary)
        else:
            inside = counts[:, training_table.legend.position(label, "the table")]
            self.entries = [_LOWER, _BOUNDARY, _NEGATIVE, _UNSEEN]
            region = np.full(len(sizes), self.entries.index(_NEGATIVE))
            region[upper(inside, sizes, beta)] = self.entries.index(_BOUNDARY)
            region[lower(inside, sizes, beta)] = self.entries.index(_LOWER)
        self.region: Array = np.append(region, self.entries.index(_UNSEEN))
        self.membership: Array = np.append(inside / sizes, np.nan)

    def granules(self, columns: Mapping[str, Column]) -> Array:
        """Return the granule of each row, which is an index into `region` and `membership`."""
        return self._index(on_scales(columns, self._scales))


def _lower_entries(class_titles: Sequence[str]) -> list[Entry]:
    colours = class_colours(class_titles)
    return [
        Entry(f"lower: {title}", colour)
        for title, colour in zip(class_titles, colours, strict=True)
    ]


def approximate_layer(
    backend: Backend,
    training_table: TrainingTable,
    regions: GranuleRegions,
    output: object = None,
    progress: Progress = SILENT,
) -> LayerCopy:
    """Return the training layer with each feature's region and membership, and write any output.

    Features that have no class get them too.
    """
    layer = training_table.layer
    if layer is None:
        raise InputError("the approximations of a label raster are a raster; write a .tif")
    plan = training_table.plan
    columns = feature_columns(plan.attributes, Features(backend, layer), plan.sources, progress)
    granules = regions.granules(columns)
    region_field = field_name("region")
    names = tuple(entry.name for entry in regions.entries)
    fields = {
        region_field: Column(regions.region[granules], names),
        MEMBERSHIP_FIELD: Column(regions.membership[granules]),
    }
    groups = [
        qml.Branch("Region", children=value_branches(region_field, names, regions.entries)),
        qml.Branch(MEMBERSHIP_TITLE, children=qml.steps(f'"{MEMBERSHIP_FIELD}"'), shown=False),
    ]
    dimension = dimension_of(layer)
    style = None if dimension is None else qml.rule_based(groups, dimension)
    layer = without_results(layer)
    if output is not None:
        target = check_output(output, LAYER_SUFFIXES, backend.inputs())
        write_layer(backend, target, layer, fields, style=style)
    return LayerCopy(layer, fields, style)


def approximate_grid(
    backend: Backend,
    training_table: TrainingTable,
    regions: GranuleRegions,
    output: object,
    progress: Progress = SILENT,
) -> list[Path]:
    """Write rasters of the regions and of the membership, and return their paths."""
    cells = training_table.cells
    if cells is None:
        raise InputError("a raster needs a grid; add a raster or a cell size, or write a layer")
    plan = training_table.plan
    mask = training_table.training.mask
    inside = None if mask is None else Mask(backend, mask).cells(cells)
    read = MapCells(CellColumns(plan.attributes, cells, plan.sources), inside)
    styles = {
        "region": MapStyle.of_entries(regions.region, regions.entries),
        "membership": MapStyle.of_shares(regions.membership, MEMBERSHIP_TITLE),
    }

    def arrays(window: Window) -> list[Array]:
        tile, skip = read(window)
        if tile is None:
            granules = np.full(len(skip), _NODATA)
        else:
            granules = np.where(skip, _NODATA, regions.granules(tile.columns))
        return [look_up(style.values, granules).reshape(window.shape) for style in styles.values()]

    windows = read.windows(cells.grid)
    tiles = map_threads(arrays, windows)
    return write_maps(backend, cells.grid, map_target(output), styles, windows, tiles, progress)


def write_approximations(
    backend: Backend,
    training_table: TrainingTable,
    regions: GranuleRegions,
    output: object,
    progress: Progress = SILENT,
) -> list[Path]:
    """Write the regions as rasters or as a layer, by the output's name, and return the paths."""
    if Path(str(output)).suffix.lower() in ("", *RASTER_SUFFIXES):
        return approximate_grid(backend, training_table, regions, output, progress)
    approximate_layer(backend, training_table, regions, output, progress)
    return [check_output(output, (), ()).path]
