"""Moving-window arithmetic on arrays that come with a halo."""

import numpy as np

from ...core.arrays import Array
from ...core.column import Column

SECTORS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def compass(east: Array, north: Array, otherwise: str) -> Column:
    """The 45° sector that each step points into. A step of no length is `otherwise`."""
    edge = float(np.tan(np.pi / 8))
    wide, tall = np.abs(east), np.abs(north)
    sideways, upright = (wide > tall * edge).view(np.int8), (tall > wide * edge).view(np.int8)
    across = sideways * (1 + (east < 0).view(np.int8))
    along = upright * (1 + (north < 0).view(np.int8))
    # Rows: level, north, south. Columns: level, east, west.
    sectors = np.array([8, 2, 6, 0, 1, 7, 4, 3, 5], np.int8).take(3 * along + across)
    return Column(sectors, (*SECTORS, otherwise)).blank(np.isnan(east + north))


def box_sums(values: Array, size: int) -> Array:
    """The sum of each `size` x `size` square. The result is smaller by the halo."""
    return _run_sums(_run_sums(values, size).T, size).T


def _run_sums(values: Array, size: int) -> Array:
    """Sums of doubled runs. Unlike a running total, they do not depend on where a tile starts."""
    count = len(values) - size + 1
    total, done, run = values[:count], 1, 2
    while run <= size:
        values = values[: -(run // 2)] + values[run // 2 :]
        if size & run:
            total = total + values[done : done + count]
            done += run
        run *= 2
    return total


def majority(classes: Array, count: int, size: int) -> Array:
    """The commonest class around each cell. Its own wins a tie; -1 stays, and has no say."""
    padded, dtype = (
        np.pad(classes, size // 2, constant_values=-1),
        np.min_scalar_type(2 * size**2 + 1),
    )
    best, most = classes.copy(), np.zeros(classes.shape, dtype)
    for code in range(count):
        if (own := classes == code).any():
            votes = 2 * box_sums((padded == code).astype(dtype), size) + own
            best[votes > most] = code
            np.maximum(most, votes, out=most)
    return np.where(classes < 0, classes, best)


def gradient(heights: Array, widths: Array, lengths: Array) -> tuple[Array, Array]:
    """The rise per metre along rows and down columns, by Horn's method as in gdaldem."""
    down = heights[:-2] + heights[1:-1] + heights[1:-1] + heights[2:]
    across = heights[:, :-2] + heights[:, 1:-1] + heights[:, 1:-1] + heights[:, 2:]
    along_rows = (down[:, 2:] - down[:, :-2]) / (8 * widths[:, None]).astype(heights.dtype)
    down_columns = (across[2:] - across[:-2]) / (8 * lengths[:, None]).astype(heights.dtype)
    # The centre has no weight, but a missing one must still make the result missing.
    along_rows += 0 * heights[1:-1, 1:-1]
    return along_rows, down_columns
