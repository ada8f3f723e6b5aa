"""Small pictures of a result, for the report and for plots."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Array
from ...present.legends import on_ramp
from ...present.pictures import Picture
from ...spatial.backend import Shapes
from ...spatial.grid import Bounds, Grid, Window
from ...spatial.rows import Cells, Features, box_centres
from ..output.contents import MapStyle
from .result import Decisions

_SIDE_PIXELS = 900
_MARGIN_PIXELS = 4
_MAX_DRAWN = 100_000
_MAX_LARGE_DOTS = 3000
_LARGE_DOT_RADIUS = 3
_OPAQUE = 255
_CLEAR = (0, 0, 0, 0)
_NO_FEATURE = -1


@dataclass(frozen=True)
class Placement:
    """Where a picture lies on its map."""

    grid: Grid
    """The picture's pixels. Features are drawn in true metres, which may take another CRS."""
    crs: str | None
    """The CRS of the raster or the layer that the picture shows."""
    bounds: Bounds
    """The extent of that raster or layer, in its own CRS."""


@dataclass(frozen=True, eq=False)
class PlacedPicture(Picture):
    """A picture that can be drawn in map coordinates."""

    placement: Placement


def _picture_of(
    style: MapStyle, values: Array, metres: tuple[float, float], placement: Placement
) -> PlacedPicture:
    return PlacedPicture(
        title=style.title,
        pixels=_coloured(values, style),
        metres=metres,
        legend=list(style.legend.values()),
        ramp={} if style.legend else style.ramp,
        placement=placement,
    )


def _coloured(values: Array, style: MapStyle) -> Array:
    """Return the red, green, blue and alpha of a map's values. Nodata is clear."""
    if not style.legend:
        alpha = np.where(np.isnan(values), 0, _OPAQUE).astype(np.uint8)
        return np.dstack([on_ramp(style.ramp, np.nan_to_num(values)), alpha])
    codes, places = np.unique(values, return_inverse=True)
    colours = [
        (*style.legend[code].colour, _OPAQUE) if code in style.legend else _CLEAR for code in codes
    ]
    return np.asarray(np.array(colours, np.uint8)[places.reshape(values.shape)])


class GridThumbnails:
    """Pictures of a raster's outputs, gathered from every so many cells of each tile."""

    def __init__(self, cells: Cells, styles: Mapping[str, MapStyle]) -> None:
        grid = cells.grid
        self._grid = grid
        self._styles = styles
        self._step = math.ceil(max(grid.width, grid.height) / _SIDE_PIXELS)
        self._pixels = _coarser(grid, self._step)
        self._values = {
            content: np.zeros(self._pixels.window.shape, style.values.dtype)
            for content, style in self._styles.items()
        }
        widths, heights = cells.ground.cell_sizes(grid, np.array([grid.height // 2]))
        self._metres = (float(widths[0]) * grid.width, float(heights[0]) * grid.height)

    def add(self, window: Window, arrays: Mapping[str, Array]) -> None:
        """Take the pixels that lie in one tile, from its array for each output."""
        step = self._step
        top = math.ceil(window.row / step)
        left = math.ceil(window.col / step)
        for content, values in self._values.items():
            part = arrays[content][-window.row % step :: step, -window.col % step :: step]
            values[top : top + part.shape[0], left : left + part.shape[1]] = part

    def pictures(self) -> dict[str, Picture]:
        """Return the picture of each output, with north up."""
        is_south_up = self._grid.transform[4] > 0
        pixels = _flipped(self._pixels) if is_south_up else self._pixels
        placement = Placement(pixels, self._grid.crs, self._grid.bounds)
        pictures: dict[str, Picture] = {}
        for content, values in self._values.items():
            upright = values[::-1] if is_south_up else values
            style = self._styles[content]
            pictures[content] = _picture_of(style, upright, self._metres, placement)
        return pictures


def _coarser(grid: Grid, step: int) -> Grid:
    """Return the grid with a cell for each square of `step` cells."""
    a, b, c, d, e, f = grid.transform
    transform = (a * step, b * step, c, d * step, e * step, f)
    return Grid(math.ceil(grid.width / step), math.ceil(grid.height / step), transform, grid.crs)


def _flipped(grid: Grid) -> Grid:
    """Return the same cells, with the last row first."""
    a, b, c, d, e, f = grid.transform
    return replace(grid, transform=(a, -b, c + b * grid.height, d, -e, f + e * grid.height))


def feature_pictures(
    features: Features, decided: Decisions, styles: Mapping[str, MapStyle]
) -> dict[str, Picture]:
    """Return a picture of each output of a classified layer."""
    shapes = features.on_ground()
    grid = _grid_around(shapes)
    shown = _shown_features(shapes, grid)
    pixel_metres = grid.transform[0]
    metres = (grid.width * pixel_metres, grid.height * pixel_metres)
    placement = _placement_of(features, grid)
    pictures: dict[str, Picture] = {}
    for content, style in styles.items():
        # A style's last value is nodata, and so is what _NO_FEATURE picks.
        values = np.append(decided.values(content, style), style.values[-1])
        pictures[content] = _picture_of(style, values[shown], metres, placement)
    return pictures


def _grid_around(shapes: Shapes) -> Grid:
    boxes = shapes.bounds()
    low = np.nanmin(boxes[:, :2], axis=0)
    high = np.nanmax(boxes[:, 2:], axis=0)
    pixel_metres = max(*(high - low), 1) / _SIDE_PIXELS
    margin = _MARGIN_PIXELS * pixel_metres
    return Grid.covering((*(low - margin), *(high + margin)), pixel_metres, None)


def _placement_of(features: Features, grid_in_metres: Grid) -> Placement:
    # A CRS that is not tied to the earth is its own plane, but its unit may not be the metre.
    unit = (features.crs and features.backend.local_unit(features.crs)) or 1.0
    transform = tuple(number / unit for number in grid_in_metres.transform)
    grid = replace(grid_in_metres, transform=transform, crs=features.ground.crs)
    return Placement(grid, features.crs, features.bounds)


def _shown_features(shapes: Shapes, grid: Grid) -> Array:
    """Return the position of the feature that each pixel shows."""
    rows = np.flatnonzero(~np.isnan(shapes.bounds()[:, 0]))
    boxes = shapes.bounds()[rows]
    is_point = shapes.dimensions()[rows] == 0
    is_small = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 2 * grid.transform[0]

    # A dot for each, so that points and features smaller than a pixel show too.
    shown = np.full(grid.window.shape, _NO_FEATURE)
    centres = box_centres(boxes)
    cols, lines = np.array(grid.to_cells(centres[:, 0], centres[:, 1])).astype(int)
    has_dot = is_small | (len(rows) > _MAX_DRAWN)
    radius = _point_radius(len(rows))
    for down in range(-radius, radius + 1):
        for across in range(-radius, radius + 1):
            dots = is_point if down or across else has_dot
            shown[lines[dots] + down, cols[dots] + across] = rows[dots]

    drawn = rows[~is_point & ~is_small][:_MAX_DRAWN]
    in_cells = shapes.take(drawn).mapped(grid.to_cells)
    burned = in_cells.burn((drawn + 1).astype(np.int32), grid.window)
    return np.where(burned > 0, burned - 1, shown)


def _point_radius(feature_count: int) -> int:
    if feature_count < _MAX_LARGE_DOTS:
        return _LARGE_DOT_RADIUS
    return 1 if feature_count < _MAX_DRAWN else 0
