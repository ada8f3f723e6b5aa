"""The grid that a user asks for: another raster's, or square cells of some size over an area."""

import numpy as np

from ..errors import InputError
from ..spatial.backend import Backend, Layer
from ..spatial.grid import Grid, points_over
from ..spatial.ground import Ground
from ..spatial.masks import Mask
from ..spatial.placed import Cells, Features, misses, overlaps
from ..spatial.sources import as_layer
from .model import Model
from .rebinding import Bound


def chosen_cells(
    backend: Backend, grid: object, cell_size: float | None, area: Features | Cells | None
) -> Cells | None:
    """`grid` is a raster, or with `cell_size` any layer to cover in place of `area`."""
    if grid is not None:
        data = backend.open(grid, "the grid")
        if isinstance(data, Layer):
            area = Features(backend, as_layer(data, "the grid"))
            if cell_size is None:
                raise InputError(f"{data.name} is not a raster, so the grid needs a cell size too")
        else:
            area = Cells.of(backend, data)
    if cell_size is None:
        return area if grid is not None and isinstance(area, Cells) else None
    if not 0 < cell_size < np.inf:
        raise InputError(f"the cell size must be above 0, in metres, not {cell_size}")
    if area is None:
        raise InputError("a cell size needs an area to cover; give a mask or a grid layer")
    x, y = points_over(area.bounds, 9)
    ground = Ground(backend, area.crs, x, y, area.name)
    if project := ground.projection(area.crs):
        x, y = project(x, y)
    bounds = float(x.min()), float(y.min()), float(x.max()), float(y.max())
    # A CRS that is not tied to the earth stays the grid's, with its own unit.
    unit = (area.crs and backend.local_unit(area.crs)) or 1.0
    covering = Grid.covering(tuple(edge / unit for edge in bounds), cell_size / unit, ground.crs)
    return Cells(backend, covering, f"the grid over {area.name}")


def map_cells(
    backend: Backend,
    model: Model,
    bound: Bound,
    grid: object = None,
    cell_size: float | None = None,
    mask: Mask | None = None,
) -> Cells:
    """The grid that a model's map is made on."""
    usual = _usual_cells(backend, model, bound)
    chosen = chosen_cells(backend, grid, cell_size, mask.area if mask else usual)
    if usual and not chosen:
        _check_same_place(usual, bound)
    if (cells := chosen or usual) is None:
        raise InputError(
            "the model has no raster to take a grid from; give a LAYER to classify, "
            "--grid with a raster, or --cell-size with a --mask"
        )
    return cells


def _usual_cells(backend: Backend, model: Model, bound: Bound) -> Cells | None:
    """The first raster's grid, or the one chosen in training. Rebound rasters bring their own."""
    rasters = bound.rasters
    in_play = [name for name in rasters if name in bound.rebound or name in bound.needed]
    if not bound.rebound.intersection(rasters):
        if model.grid:
            return Cells(backend, model.grid, "the model's grid")
        in_play = [name for name in rasters[:1] if bound.available(name)] or in_play
    return Cells.of(backend, bound.sources.raster(in_play[0])) if in_play else None


def _check_same_place(cells: Cells, bound: Bound) -> None:
    """Another town's roads must not be measured from the old town's grid."""
    opened = (bound.sources.open(name) for name in sorted(bound.rebound & set(bound.needed)))
    layers = [data for data in opened if isinstance(data, Layer)]
    sources = [bound.sources.features(layer, None) for layer in layers]
    if len(layers) == len(bound.needed) > 0 and not any(overlaps(cells, each) for each in sources):
        raise InputError(f"{misses(cells, sources[0])}, or give the new place's --grid")
