"""Attribute values for features and for cells. Training and classification both come here."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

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
    own = isinstance(rows, Features) and attribute.source is None
    source = sources.features(rows.layer if own else attribute.source, attribute.where)  # type: ignore[union-attr]
    check_crs(rows, source)
    if attribute.expects_overlap and not overlaps(rows, source):
        warn(misses(rows, source))
    return source


def _own_cells(name: str, rows: Features | Cells, sources: Sources, *, must_meet: bool) -> Cells:
    own = Cells.of(sources.backend, sources.raster(name))
    (check_meets if must_meet else check_crs)(rows, own)
    return own


def _surface(
    attribute: RasterAttribute, rows: Features | Cells, sources: Sources
) -> tuple[Surface, Cells]:
    own, *_ = (
        _own_cells(name, rows, sources, must_meet=attribute.blanks_map)
        for name, _ in attribute.inputs
    )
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
        wanted = [(surface, attribute.statistic) for attribute, surface in group]
        for (attribute, _), column in zip(
            group, zonal(features, grid, wanted, progress), strict=True
        ):
            columns[attribute.name] = column
    return {attribute.name: columns[attribute.name] for attribute in attributes}


def _extended(surface: Surface, own: Cells, features: Features) -> tuple[Grid, Surface]:
    """An endless surface on a grid that is grown to hold the features."""
    x, y = points_over(features.bounds)
    if project := unbroken_map(features.backend, features.crs, own.crs, features.bounds):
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
    """A derived surface on another grid.

    Deriving first keeps a slope or a focal size the same, whatever the output grid.
    """
    resampler = Resampler(own.grid, cells, endless=surface.endless)
    kind: Kind = "category" if attribute.holds_categories else "derived"
    return lambda window: resampler.read(lambda part: [surface.read(part)], [kind], window)[0]


@dataclass(frozen=True)
class Tile:
    """Flat columns for some cells."""

    columns: dict[str, Column]
    bands: list[Column]
    """Every band that the attributes read, whose nodata blanks the map."""

    def take(self, cells: Array) -> "Tile":
        columns = {name: column.take(cells) for name, column in self.columns.items()}
        return Tile(columns, [band.take(cells) for band in self.bands])

    def any_gap(self) -> Array | None:
        """Where some band is nodata. None where none is."""
        gaps = [band.missing for band in self.bands if band.has_missing]
        return functools.reduce(np.logical_or, gaps) if gaps else None

    def all_gaps(self) -> Array | None:
        """Where every band is nodata. None where no cell can be."""
        if not self.bands or not all(band.has_missing for band in self.bands):
            return None
        return functools.reduce(np.logical_and, (band.missing for band in self.bands))


class CellColumns:
    """The tile function: from a window to its attribute values. Safe to share between threads."""

    def __init__(self, attributes: Sequence[Attribute], cells: Cells, sources: Sources) -> None:
        self._names = [attribute.name for attribute in attributes]
        self._readers: dict[str, Reader] = {}
        self._plain: dict[str, tuple[str, tuple[int, bool]]] = {}
        # The bands of one file are read in one call.
        self._bands: dict[str, list[tuple[int, bool]]] = {}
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
        for name, band in attribute.inputs if attribute.blanks_map else ():
            wanted = sources.band(name, band).number, plain and attribute.holds_categories
            if wanted not in self._bands.setdefault(name, []):
                self._bands[name].append(wanted)
            if plain:
                self._plain[attribute.name] = name, wanted
        if not plain:
            self._readers[attribute.name] = _resampled(attribute, surface, own, cells)

    def _read_bands(self, window: Window) -> dict[tuple[str, tuple[int, bool]], Column]:
        return {
            (name, band): column.ravel()
            for name, bands in self._bands.items()
            for band, column in zip(bands, self._rasters[name].read(bands, window), strict=True)
        }

    def bands(self, window: Window) -> Tile:
        """The bands alone, to see where the map would be blank."""
        return Tile({}, list(self._read_bands(window).values()))

    def __call__(self, window: Window) -> Tile:
        bands = self._read_bands(window)
        columns = {
            name: bands[self._plain[name]]
            if name in self._plain
            else self._readers[name](window).ravel()
            for name in self._names
        }
        return Tile(columns, list(bands.values()))

    def at(self, rows: Array, cols: Array, progress: Progress = SILENT) -> Tile:
        """The values of scattered cells."""

        def read(group: Array) -> Tile:
            window = Window.around(rows[group], cols[group])
            return self(window).take(window.positions(rows[group], cols[group]))

        groups = by_tile(rows, cols)
        tiles = list(progress.track("Reading attributes", map_threads(read, groups), len(groups)))
        columns = {
            name: in_order([t.columns[name] for t in tiles], groups, len(rows))
            for name in self._names
        }
        bands = zip(*(tile.bands for tile in tiles), strict=True)
        return Tile(columns, [in_order(parts, groups, len(rows)) for parts in bands])
