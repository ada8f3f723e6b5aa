"""Small pictures of a result, for the report."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Array
from ...present.legends import on_ramp
from ...present.pictures import Picture
from ...spatial.grid import Grid, Window
from ...spatial.rows import Cells, Features
from ..output.contents import TITLES, MapStyle
from .result import Decisions

_SIDE = 900
_MAX_DRAWN = 100_000
_LEFT_OUT = ("rule", "lower", "upper")


def picture_of(
    content: str, style: MapStyle, values: Array, metres: tuple[float, float]
) -> Picture:
    if style.legend:
        codes, places = np.unique(values, return_inverse=True)
        colours = [(*style.legend[c].colour, 255) if c in style.legend else (0,) * 4 for c in codes]
        pixels = np.array(colours, np.uint8)[places.reshape(values.shape)]
    else:
        seen = 255 * ~np.isnan(values)
        pixels = np.dstack([on_ramp(style.ramp, np.nan_to_num(values)), seen.astype(np.uint8)])
    title = style.title or TITLES[content]
    return Picture(
        title, pixels, metres, list(style.legend.values()), {} if style.legend else style.ramp
    )


class GridThumbnails:
    """Every so many cells of each tile."""

    def __init__(self, cells: Cells, styles: Mapping[str, MapStyle]) -> None:
        grid, self._styles = cells.grid, {c: s for c, s in styles.items() if c not in _LEFT_OUT}
        self._step = -(-max(grid.width, grid.height) // _SIDE)
        shape = [-(-size // self._step) for size in grid.window.shape]
        self._values = {c: np.zeros(shape, style.values.dtype) for c, style in self._styles.items()}
        width, height = cells.ground.cell_sizes(grid, np.array([grid.height // 2]))
        self._metres = float(width[0]) * grid.width, float(height[0]) * grid.height
        self._south_up = grid.transform[4] > 0

    def add(self, window: Window, arrays: Mapping[str, Array]) -> None:
        step = self._step
        top, left = -(-window.row // step), -(-window.col // step)
        for content, values in self._values.items():
            part = arrays[content][-window.row % step :: step, -window.col % step :: step]
            values[top : top + part.shape[0], left : left + part.shape[1]] = part

    def pictures(self) -> dict[str, Picture]:
        return {
            content: picture_of(
                content, self._styles[content], v[::-1] if self._south_up else v, self._metres
            )
            for content, v in self._values.items()
        }


def feature_pictures(
    features: Features, decided: Decisions, styles: Mapping[str, MapStyle]
) -> dict[str, Picture]:
    shapes = features.on_ground()
    boxes = shapes.bounds()
    rows = np.flatnonzero(~np.isnan(boxes[:, 0]))
    low, high = boxes[rows, :2].min(axis=0), boxes[rows, 2:].max(axis=0)
    size = max(*(high - low), 1) / _SIDE
    grid = Grid.covering((*(low - 4 * size), *(high + 4 * size)), size, None)
    # A dot for each, so that points and features smaller than a pixel show too.
    cols, lines = (v.astype(int) for v in grid.to_cells(*(boxes[rows, :2] + boxes[rows, 2:]).T / 2))
    shown, dimensions = np.full(grid.window.shape, -1), shapes.dimensions()[rows]
    small = (boxes[rows, 2:] - boxes[rows, :2]).max(axis=1) < 2 * size
    reach = 3 if len(rows) < 3000 else int(len(rows) < _MAX_DRAWN)
    for down in range(-reach, reach + 1):
        for across in range(-reach, reach + 1):
            dots = (dimensions == 0) if down or across else small | (len(rows) > _MAX_DRAWN)
            shown[lines[dots] + down, cols[dots] + across] = rows[dots]
    drawn = rows[(dimensions > 0) & ~small][:_MAX_DRAWN]
    burned = (
        shapes.take(drawn).mapped(grid.to_cells).burn((drawn + 1).astype(np.int32), grid.window)
    )
    shown = np.where(burned > 0, burned - 1, shown)
    metres = grid.width * size, grid.height * size
    return {
        content: picture_of(
            content,
            style,
            np.append(decided.values(content, style), style.values[-1])[shown],
            metres,
        )
        for content, style in styles.items()
        if content not in _LEFT_OUT
    }
