"""The labelled cells of a grid: under training features, or sampled from a label raster."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ...core.column import Category, Column
from ...core.rough.granules import first_rows, granules, impure
from ...errors import InputError, note
from ...progress import Progress
from ...spatial.backend import RasterData
from ...spatial.grid import Window
from ...spatial.raster.aligned import AlignedRaster
from ...spatial.raster.recoding import classes_of, without_unclassified
from ...spatial.rows import Cells, Features, check_crs, check_meets, misses
from ...spatial.surfaces.zonal import map_members
from ...threads import map_threads
from .labels import check_not_continuous

SAMPLE = 200_000
"""The most cells to train on, by default."""
NO_FEATURE = -1
"""The feature of a cell that lies under none."""
_RAREST = 100
"""A class gets at least this fraction (1 / 100) of an equal share of a sample."""
_MAX_UNDER_FEATURES = 50_000_000
_STRIP_CELLS = 1 << 21
_STRIP_STEP = 128
"""The height of a strip is a multiple of this."""


@dataclass(frozen=True, eq=False)
class LabelledCells:
    """Some cells of a grid, each with its class."""

    rows: Array
    cols: Array
    labels: Column
    features: Array
    """Each cell's feature, or `NO_FEATURE`."""

    def take(self, kept: Array) -> "LabelledCells":
        """Return some of the cells, by position or by mask."""
        return LabelledCells(
            self.rows[kept], self.cols[kept], self.labels.take(kept), self.features[kept]
        )


def _sample_ranks(counts: Array, size: int) -> list[Array]:
    """Return for each class the ranks of its sampled cells: one at random from each equal run.

    Classes keep their shares, so that a CF means what it says, but rare ones get a floor.
    """
    total = int(counts.sum())
    random = np.random.RandomState(0)
    floor = max(size // (_RAREST * len(counts)), 1)
    ranks = []
    for count in counts.tolist():
        quota = min(count, max(count * size // total, floor))
        edges = np.arange(quota + 1, dtype=np.int64) * count // max(quota, 1)
        offsets = (random.rand(quota) * np.diff(edges)).astype(np.int64)
        ranks.append(edges[:-1] + offsets)
    taken = sum(map(len, ranks))
    if taken < total:
        note(
            f"training on a seeded, stratified sample of {taken:,} of the {total:,} labelled cells"
        )
    return ranks


def under_features(
    features: Features,
    labels: Column,
    cells: Cells,
    size: int,
    dropped: Counter[str],
    progress: Progress,
) -> LabelledCells:
    """Return the cells under some features, in the features' order.

    Each point is a row. Polygons that agree on a cell give it once.

    Parameters
    ----------
    features : Features
    labels : Column
        The class of each feature.
    cells : Cells
    size : int
        The most cells to return. Of more, a stratified sample is taken.
    dropped : Counter
        What is left out is counted here, by reason.
    progress : Progress
    """
    check_crs(features, cells)
    owners, rows, cols = _members(features, cells, progress)
    dimensions = features.shapes.dimensions()
    has_geometry = dimensions >= 0
    has_no_cell = np.bincount(owners, minlength=len(features)) == 0
    dropped["features with no geometry"] += int((~has_geometry).sum())
    dropped["features outside the raster"] += int((has_no_cell & has_geometry).sum())

    cell = granules([rows, cols], len(rows))
    is_first = np.zeros(len(cell), bool)
    is_first[first_rows(cell)] = True
    disputed = impure(cell, labels.values[owners])
    dropped["cells where features of different classes overlap"] += int((disputed & is_first).sum())

    members = LabelledCells(
        rows.astype(np.intp), cols.astype(np.intp), labels.take(owners), features.rows[owners]
    )
    is_point = dimensions[owners] == 0
    return _at_most(size, members.take(~disputed & (is_first | is_point)))


def _members(features: Features, cells: Cells, progress: Progress) -> tuple[Array, Array, Array]:
    """Return the feature, row and column of each cell under a feature, sorted in that order."""
    parts = []
    total = 0
    for part in map_members(
        features, cells.grid, lambda *arrays: np.array(arrays, np.int32), progress
    ):
        parts.append(part)
        total += part.shape[1]
        if total > _MAX_UNDER_FEATURES:
            raise InputError(
                f"{features.name} covers more than {_MAX_UNDER_FEATURES:,} cells; "
                "use fewer polygons, or rasterize it and train on the label raster"
            )
    if not parts:
        raise InputError(misses(features, cells))
    owners, rows, cols = np.hstack(parts)
    order = np.lexsort((cols, rows, owners))
    return owners[order], rows[order], cols[order]


def _at_most(size: int, labelled: LabelledCells) -> LabelledCells:
    if len(labelled.rows) <= size:
        return labelled
    codes = labelled.labels.values
    ranks = _sample_ranks(np.bincount(codes), size)
    sampled = [np.flatnonzero(codes == code)[of_class] for code, of_class in enumerate(ranks)]
    return labelled.take(np.sort(np.concatenate(sampled)))


class LabelRaster:
    """A raster of classes, read on some grid.

    It is read twice, in strips: once to count each class, and once to pick its sample.

    Parameters
    ----------
    raster : RasterData
    cells : Cells
        The grid to read it on.
    inside : callable or None
        Gives the cells of a window that lie in the mask.
    """

    def __init__(self, raster: RasterData, cells: Cells, inside: Callable[[Window], Array] | None):
        check_meets(Cells.of(cells.backend, raster), cells)
        if len(raster.bands) > 1:
            raise InputError(
                f"{raster.name} has {len(raster.bands)} bands; a label raster needs one"
            )
        self._name = raster.name
        self._inside = inside
        raster = without_unclassified(raster)
        self.classes = classes_of(raster)
        """The classes that the file names."""
        self._band = raster.bands[0].number
        self._raster = AlignedRaster(raster, cells)
        height = max(_STRIP_CELLS // cells.grid.width // _STRIP_STEP, 1) * _STRIP_STEP
        self._strips = list(cells.grid.window.tiles(height, cells.grid.width))

    def read(self, window: Window) -> Column:
        """Return the labels of a window, row by row. Those outside the mask are missing."""
        column = self._raster.read([(self._band, True)], window)[0]
        if self._inside:
            column = column.blank(~self._inside(window))
        return column.ravel()

    def totals(self, progress: Progress) -> Counter[Category]:
        """Count the cells of each class."""
        totals: Counter[Category] = Counter()
        for tally in self._tallies(progress):
            totals.update(tally)
        return totals

    def sample(self, size: int, progress: Progress) -> LabelledCells:
        """Return a seeded, stratified sample of about `size` cells, or all if there are fewer."""
        tallies = self._tallies(progress)
        classes = Column.of({label for tally in tallies for label in tally}).categories or ()
        check_not_continuous(classes, size, self._name)
        if not classes:
            raise InputError(f"{self._name} has no labelled cell where the attributes are")
        by_strip = [[tally.get(label, 0) for label in classes] for tally in tallies]
        counts = np.array(by_strip, np.int64)
        ranks = _sample_ranks(counts.sum(axis=0), size)
        in_earlier_strips = np.cumsum(counts, axis=0) - counts

        def pick(index: int) -> Array:
            """Return the flat positions of a strip's sampled cells, above their classes."""
            strip = self._strips[index]
            column = self.read(strip)
            known = ~column.missing
            picked = [np.zeros((2, 0), np.int64)]
            for code in np.flatnonzero(counts[index]):
                own_ranks = ranks[code] - in_earlier_strips[index, code]
                own_ranks = own_ranks[(own_ranks >= 0) & (own_ranks < counts[index, code])]
                in_strip = np.flatnonzero((column.values == classes[code]) & known)[own_ranks]
                in_grid = in_strip + strip.row * strip.width
                picked.append(np.array([in_grid, np.full(len(in_grid), code)]))
            return np.hstack(picked)

        picks = map_threads(pick, range(len(self._strips)))
        parts = list(progress.track("Sampling labels", picks, len(self._strips)))
        places, codes = np.hstack(parts)
        order = np.argsort(places)
        rows, cols = np.divmod(places[order], self._strips[0].width)
        labels = Column(codes[order], classes)
        return LabelledCells(rows, cols, labels, np.full(len(rows), NO_FEATURE))

    def _tallies(self, progress: Progress) -> list[dict[Category, int]]:
        """Count the cells of each class in each strip."""
        tallies = map_threads(self._tally, self._strips)
        return list(progress.track("Counting labels", tallies, len(self._strips)))

    def _tally(self, strip: Window) -> dict[Category, int]:
        column = self.read(strip).as_categories()
        classes = column.categories or ()
        check_not_continuous(classes, len(column), self._name)
        # The code of a missing value is -1, so its count comes first.
        counts = np.bincount(column.values + 1)[1:]
        return dict(zip(classes, counts.tolist(), strict=True))
