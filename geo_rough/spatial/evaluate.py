"""Attribute values for features and for cells. Training and classification both come here."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..errors import InputError, warn
from ..progress import SILENT, Progress
from ..threads import map_threads
from .grid import Grid, Window, points_over
from .kinds import Attribute
from .kinds.base import OwnAttribute, RasterAttribute, VectorAttribute
from .longitudes import turns_onto, unbroken_map
from .raster.aligned import BandReader
from .raster.resampling import Kind, Resampler
from .rows import Cells, Features, check_crs, check_meets, misses, overlaps
from .sources import Sources
from .surfaces.zonal import Reader, Surface, by_tile, in_order, zonal

_FARTHEST_CELLS = 1 << 20


def _vector_source(
    attribute: VectorAttribute, rows: Features | Cells, sources: Sources
) -> Features:
    if isinstance(rows, Features) and attribute.source is None:
        source = sources.features(rows.layer, attribute.where)
    else:
        source = sources.features(attribute.source, attribute.where)
    check_crs(rows, source)
    if attribute.expects_overlap and not overlaps(rows, source):
        warn(misses(rows, source))
    return source


def _own_cells(name: str, rows: Features | Cells, sources: Sources, *, must_meet: bool) -> Cells:
    own = Cells.of(sources.backend, sources.raster(name))
    if must_meet:
        check_meets(rows, own)
    else:
        check_crs(rows, own)
    return own


def _surface(
    attribute: RasterAttribute, rows: Features | Cells, sources: Sources
) -> tuple[Surface, Cells]:
    """Return an attribute's values on the grid of its first input, and the cells of that grid."""
    cells_of_inputs = [
        _own_cells(name, rows, sources, must_meet=attribute.blanks_map)
        for name, _ in attribute.inputs
    ]
    own = cells_of_inputs[0]
    bands = [
        BandReader(sources.aligned(name, own), sources.band(name, band))
        for name, band in attribute.inputs
    ]
    return attribute.surface(bands, own), own


def feature_columns(
    attributes: Sequence[Attribute],
    features: Features,
    sources: Sources,
    progress: Progress = SILENT,
) -> dict[str, Column]:
    """Return each attribute's values for some features, by its name and in its order.

    Raster attributes that share a grid are summarized in one pass over it.
    """
    columns = {}
    by_grid: dict[Grid, list[tuple[RasterAttribute, Surface]]] = {}
    for attribute in progress.track("Measuring attributes", attributes, len(attributes)):
        if isinstance(attribute, OwnAttribute):
            columns[attribute.name] = attribute.of(features)
        elif isinstance(attribute, VectorAttribute):
            source = _vector_source(attribute, features, sources)
            columns[attribute.name] = attribute.for_features(features, source)
        elif isinstance(attribute, RasterAttribute):
            surface, own = _surface(attribute, features, sources)
            grid = own.grid
            if surface.endless:
                grid, surface = _extended(surface, own, features)
            by_grid.setdefault(grid, []).append((attribute, surface))
    for grid, group in by_grid.items():
        requests = [(surface, attribute.statistic) for attribute, surface in group]
        statistics = zonal(features, grid, requests, progress)
        for (attribute, _), column in zip(group, statistics, strict=True):
            columns[attribute.name] = column
    return {attribute.name: columns[attribute.name] for attribute in attributes}


def _extended(surface: Surface, own: Cells, features: Features) -> tuple[Grid, Surface]:
    """Return an endless surface on a grid that is grown to hold the features."""
    x, y = points_over(features.bounds)
    project = unbroken_map(features.backend, features.crs, own.crs, features.bounds)
    if project:
        x, y = project(x, y)
    turns = turns_onto(features.backend, own.crs, x, own.bounds)
    if len(turns) > 1:
        return own.grid, surface
    with np.errstate(invalid="ignore"):
        cols, rows = own.grid.to_cells(x + turns[0], y)
    if not (np.abs([cols, rows]) < _FARTHEST_CELLS).all():
        raise InputError(misses(features, own))
    window = Window.around(np.floor(rows), np.floor(cols))
    if window.clipped(own.grid.window) == window:
        return own.grid, surface
    window = window.grown(2)
    grid = own.grid.part(window)
    return grid, Surface(lambda part: surface.read(part.moved(window.row, window.col)))


def _resampled(attribute: RasterAttribute, surface: Surface, own: Cells, cells: Cells) -> Reader:
    """Return a reader of a derived surface on another grid.

    Deriving first keeps a slope or a focal size the same, whatever the output grid.
    """
    resampler = Resampler(own.grid, cells, endless=surface.endless)
    kind: Kind = "category" if attribute.holds_categories else "derived"

    def read_own_grid(window: Window) -> list[Column]:
        return [surface.read(window)]

    return lambda window: resampler.read(read_own_grid, [kind], window)[0]


@dataclass(frozen=True)
class Tile:
    """A tile holds the attributes and the bands of some cells, as flat columns."""

    columns: dict[str, Column]
    bands: list[Column]
    """These are all the bands that the attributes read and whose nodata blanks the map."""

    def take(self, cells: Array) -> "Tile":
        """Return the tile of some of these cells."""
        columns = {name: column.take(cells) for name, column in self.columns.items()}
        return Tile(columns, [band.take(cells) for band in self.bands])

    def any_gap(self) -> Array | None:
        """Return where some band is nodata, or None if none is anywhere."""
        gaps = [band.missing for band in self.bands if band.has_missing]
        return functools.reduce(np.logical_or, gaps) if gaps else None

    def all_gaps(self) -> Array | None:
        """Return where every band is nodata, or None if no cell can be so."""
        if not self.bands or not all(band.has_missing for band in self.bands):
            return None
        return functools.reduce(np.logical_and, (band.missing for band in self.bands))


class _BandUse(NamedTuple):
    """A band is resampled in one way if it holds categories, and in another if not."""

    number: int
    holds_categories: bool


class CellColumns:
    """This is the tile function, from a window to its attribute values. Threads may share it."""

    def __init__(self, attributes: Sequence[Attribute], cells: Cells, sources: Sources) -> None:
        self._names = [attribute.name for attribute in attributes]
        self._readers: dict[str, Reader] = {}
        self._plain: dict[str, tuple[str, _BandUse]] = {}
        # The bands of one file are read in one call.
        self._bands: dict[str, list[_BandUse]] = {}
        for attribute in attributes:
            if attribute.features_only:
                raise InputError(
                    f"{attribute.name!r} ({attribute.kind}) describes features, not cells; "
                    "work on a layer's features, or leave it out"
                )
            if isinstance(attribute, VectorAttribute):
                source = _vector_source(attribute, cells, sources)
                self._readers[attribute.name] = attribute.for_cells(cells, source)
            elif isinstance(attribute, RasterAttribute):
                self._add_raster(attribute, cells, sources)
        self._rasters = {name: sources.aligned(name, cells) for name in self._bands}
        self.striped = any(sources.raster(name).striped for name in self._bands)

    def _add_raster(self, attribute: RasterAttribute, cells: Cells, sources: Sources) -> None:
        surface, own = _surface(attribute, cells, sources)
        plain = attribute.is_plain_band
        blanking_inputs = attribute.inputs if attribute.blanks_map else ()
        for name, band in blanking_inputs:
            use = _BandUse(sources.band(name, band).number, plain and attribute.holds_categories)
            uses = self._bands.setdefault(name, [])
            if use not in uses:
                uses.append(use)
            if plain:
                self._plain[attribute.name] = name, use
        if not plain:
            self._readers[attribute.name] = _resampled(attribute, surface, own, cells)

    def _read_bands(self, window: Window) -> dict[tuple[str, _BandUse], Column]:
        bands = {}
        for name, uses in self._bands.items():
            columns = self._rasters[name].read(uses, window)
            for use, column in zip(uses, columns, strict=True):
                bands[name, use] = column.ravel()
        return bands

    def bands(self, window: Window) -> Tile:
        """Return the bands alone, to see where the map would be blank."""
        return Tile({}, list(self._read_bands(window).values()))

    def __call__(self, window: Window) -> Tile:
        """Return the values of a window's cells, row by row."""
        bands = self._read_bands(window)
        columns = {}
        for name in self._names:
            if name in self._plain:
                columns[name] = bands[self._plain[name]]
            else:
                columns[name] = self._readers[name](window).ravel()
        return Tile(columns, list(bands.values()))

    def at(self, rows: Array, cols: Array, progress: Progress = SILENT) -> Tile:
        """Return the values of scattered cells."""

        def read(group: Array) -> Tile:
            window = Window.around(rows[group], cols[group])
            return self(window).take(window.positions(rows[group], cols[group]))

        groups = by_tile(rows, cols)
        tiles = list(progress.track("Reading attributes", map_threads(read, groups), len(groups)))
        columns = {
            name: in_order([tile.columns[name] for tile in tiles], groups, len(rows))
            for name in self._names
        }
        bands = zip(*(tile.bands for tile in tiles), strict=True)
        return Tile(columns, [in_order(parts, groups, len(rows)) for parts in bands])
