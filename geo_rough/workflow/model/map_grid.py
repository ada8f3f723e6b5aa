"""The grid that a model's map is made on."""

from ...errors import InputError
from ...spatial.backend import Backend, Layer
from ...spatial.masks import Mask
from ...spatial.rows import Cells, misses, overlaps
from ...spelling import option_name
from ..table.grid import chosen_cells
from .model import Model
from .rebind import Binding


def map_cells(
    backend: Backend,
    model: Model,
    bound: Binding,
    grid: object = None,
    cell_size: float | None = None,
    mask: Mask | None = None,
) -> Cells:
    """Return the grid that the user asks for, or else the model's usual one."""
    usual = _usual_cells(backend, model, bound)
    chosen = chosen_cells(backend, grid, cell_size, mask.area if mask else usual)
    if usual and not chosen:
        _check_same_place(usual, bound)
    cells = chosen or usual
    if cells is None:
        raise InputError(
            "the model has no raster to take a grid from; classify a layer, "
            f"or give a raster as {option_name('grid')}, "
            f"or {option_name('cell_size')} with {option_name('mask')}"
        )
    return cells


def _usual_cells(backend: Backend, model: Model, bound: Binding) -> Cells | None:
    """Return the first raster's grid, or the one of training. Rebound rasters bring their own."""
    if bound.rebound.isdisjoint(bound.rasters):
        if model.grid:
            return Cells(backend, model.grid, "the model's grid")
        if bound.rasters and bound.available(bound.rasters[0]):
            return Cells.of(backend, bound.sources.raster(bound.rasters[0]))
    for name in bound.rasters:
        if name in bound.rebound or name in bound.needed:
            return Cells.of(backend, bound.sources.raster(name))
    return None


def _check_same_place(cells: Cells, bound: Binding) -> None:
    """Refuse to measure another town's roads from the old town's grid."""
    opened = [bound.sources.open(name) for name in sorted(bound.rebound & set(bound.needed))]
    layers = [bound.sources.features(data, None) for data in opened if isinstance(data, Layer)]
    all_are_new_layers = len(layers) == len(bound.needed) > 0
    if all_are_new_layers and not any(overlaps(cells, features) for features in layers):
        problem = misses(cells, layers[0])
        raise InputError(f"{problem}, or give the new place's {option_name('grid')}")
