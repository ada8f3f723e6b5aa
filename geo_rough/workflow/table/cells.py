"""The labelled cells of a grid: under training features, or sampled from a label raster."""

from collections import Counter
from collections.abc import Callable, Iterator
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
_RAREST = 100
"""A class gets at least this fraction (1 / 100) of an equal share of a sample."""
_MAX_UNDER_FEATURES = 50_000_000
_STRIP_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class LabelledCells:
    rows: Array
    cols: Array
    labels: Column
    features: Array
    """Each cell's feature, or -1."""

    def take(self, kept: Array) -> "LabelledCells":
        return LabelledCells(
            self.rows[kept], self.cols[kept], self.labels.take(kept), self.features[kept]
        )


def _sample_ranks(counts: Array, size: int) -> list[Array]:
    """For each class, the ranks of its sampled cells: one at random from each equal run.

    Classes keep their shares, so that a CF means what it says, but rare ones get a floor.
    """
    total, random = int(counts.sum()), np.random.RandomState(0)
    floor = max(size // (_RAREST * len(counts)), 1)
    ranks = []
    for count in counts.tolist():
        quota = min(count, max(count * size // total, floor))
        edges = np.arange(quota + 1, dtype=np.int64) * count // max(quota, 1)
        ranks.append(edges[:-1] + (random.rand(quota) * np.diff(edges)).astype(np.int64))
    if (taken := sum(map(len, ranks))) < total:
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
    """In the features' order. Each point is a row; polygons that agree on a cell give it once."""
    check_crs(features, cells)
    parts, total = [], 0
    for part in map_members(
        features, cells.grid, lambda *arrays: np.array(arrays, np.int32), progress
    ):
        parts.append(part)
        if (total := total + part.shape[1]) > _MAX_UNDER_FEATURES:
            raise InputError(
                f"{features.name} covers more than {_MAX_UNDER_FEATURES:,} cells; "
                "use fewer polygons, or rasterize it and train on the label raster"
            )
    if not parts:
        raise InputError(misses(features, cells))
    owners, rows, cols = np.hstack(parts)
    order = np.lexsort((cols, rows, owners))
    owners, rows, cols = owners[order], rows[order], cols[order]
    dimensions = features.shapes.dimensions()
    dropped["features with no geometry"] += int((dimensions < 0).sum())
    absent = np.bincount(owners, minlength=len(features)) == 0
    dropped["features outside the raster"] += int((absent & (dimensions >= 0)).sum())
    cell = granules([rows, cols], len(rows))
    first = np.zeros(len(cell), bool)
    first[first_rows(cell)] = True
    disputed = impure(cell, labels.values[owners])
    dropped["cells where features of different classes overlap"] += int((disputed & first).sum())
    found = LabelledCells(
        rows.astype(np.intp), cols.astype(np.intp), labels.take(owners), features.rows[owners]
    )
    found = found.take(~disputed & (first | (dimensions[owners] == 0)))
    if len(found.rows) <= size:
        return found
    codes = found.labels.values
    ranks = _sample_ranks(np.bincount(codes), size)
    return found.take(
        np.sort(np.concatenate([np.flatnonzero(codes == c)[r] for c, r in enumerate(ranks)]))
    )


class LabelRaster:
    """Read twice, in strips: once to count each class, and once to pick its sample."""

    def __init__(self, raster: RasterData, cells: Cells, inside: Callable[[Window], Array] | None):
        check_meets(Cells.of(cells.backend, raster), cells)
        if len(raster.bands) > 1:
            raise InputError(
                f"{raster.name} has {len(raster.bands)} bands; a label raster needs one"
            )
        self._name, self._inside = raster.name, inside
        raster = without_unclassified(raster)
        self.classes = classes_of(raster)
        """Those that the file names."""
        self._band = raster.bands[0].number
        self._raster = AlignedRaster(raster, cells)
        height = max(_STRIP_CELLS // cells.grid.width // 128, 1) * 128
        self._strips = list(cells.grid.window.tiles(height, cells.grid.width))

    def read(self, strip: Window) -> Column:
        column = self._raster.read([(self._band, True)], strip)[0]
        return (column.blank(~self._inside(strip)) if self._inside else column).ravel()

    def count(self, progress: Progress) -> list[dict[Category, int]]:
        """The cells of each class in each strip."""

        def count(strip: Window) -> dict[Category, int]:
            column = self.read(strip).as_categories()
            classes = column.categories or ()
            check_not_continuous(classes, len(column), self._name)
            return dict(zip(classes, np.bincount(column.values + 1)[1:].tolist(), strict=True))

        return list(
            progress.track("Counting labels", map_threads(count, self._strips), len(self._strips))
        )

    def sample(self, size: int, progress: Progress) -> LabelledCells:
        tallies = self.count(progress)
        classes = Column.of({label for tally in tallies for label in tally}).categories or ()
        check_not_continuous(classes, size, self._name)
        if not classes:
            raise InputError(f"{self._name} has no labelled cell where the attributes are")
        by_strip = [[tally.get(label, 0) for label in classes] for tally in tallies]
        counts = np.array(by_strip, np.int64)
        ranks, before = _sample_ranks(counts.sum(axis=0), size), np.cumsum(counts, axis=0) - counts

        def pick(index: int) -> Array:
            strip, found = self._strips[index], [np.zeros((2, 0), np.int64)]
            column = self.read(strip)
            known = ~column.missing
            for code in np.flatnonzero(counts[index]):
                wanted = ranks[code] - before[index, code]
                wanted = wanted[(wanted >= 0) & (wanted < counts[index, code])]
                places = np.flatnonzero((column.values == classes[code]) & known)[wanted]
                found.append(
                    np.array([places + strip.row * strip.width, np.full(len(places), code)])
                )
            return np.hstack(found)

        picked: Iterator[Array] = map_threads(pick, range(len(self._strips)))
        places, codes = np.hstack(
            list(progress.track("Sampling labels", picked, len(self._strips)))
        )
        order = np.argsort(places)
        rows, cols = np.divmod(places[order], self._strips[0].width)
        return LabelledCells(rows, cols, Column(codes[order], classes), np.full(len(rows), -1))
