"""The grid that a user asks for: another raster's, or square cells of some size over an area."""

import numpy as np

from ...errors import InputError
from ...spatial.backend import Backend, Layer
from ...spatial.grid import Grid, points_over
from ...spatial.ground import Ground
from ...spatial.rows import Cells, Features
from ...spatial.sources import as_layer


def chosen_cells(
    backend: Backend, grid: object, cell_size: float | None, area: Features | Cells | None
) -> Cells | None:
    """Return the grid that the user asks for, or None if they ask for none.

    Parameters
    ----------
    backend : Backend
    grid : object
        A raster whose grid to take, or with `cell_size` any layer to cover in place of `area`.
    cell_size : float or None
        The side of a square cell, in metres.
    area : Features, Cells or None
        What square cells cover by default.
    """
    if grid is not None:
        data = backend.open(grid, "the grid")
        if isinstance(data, Layer):
            area = Features(backend, as_layer(data, "the grid"))
            if cell_size is None:
                raise InputError(f"{data.name} is not a raster, so the grid needs a cell size too")
        else:
            area = Cells.of(backend, data)
            if cell_size is None:
                return area
    if cell_size is None:
        return None
    if not 0 < cell_size < np.inf:
        raise InputError(f"the cell size must be above 0, in metres, not {cell_size}")
    if area is None:
        raise InputError("a cell size needs an area to cover; give a mask or a grid layer")
    return _square_cells(backend, cell_size, area)


def _square_cells(backend: Backend, cell_size: float, area: Features | Cells) -> Cells:
    x, y = points_over(area.bounds, 9)
    ground = Ground(backend, area.crs, x, y, area.name)
    if project := ground.projection(area.crs):
        x, y = project(x, y)
    bounds = (float(x.min()), float(y.min()), float(x.max()), float(y.max()))
    # A CRS that is not tied to the earth stays the grid's, with its own unit.
    unit = (area.crs and backend.local_unit(area.crs)) or 1.0
    covering = Grid.covering(tuple(edge / unit for edge in bounds), cell_size / unit, ground.crs)
    return Cells(backend, covering, f"the grid over {area.name}")
