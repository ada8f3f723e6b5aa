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
    """The grid that a model's map is made on."""
    usual = _usual_cells(backend, model, bound)
    chosen = chosen_cells(backend, grid, cell_size, mask.area if mask else usual)
    if usual and not chosen:
        _check_same_place(usual, bound)
    if (cells := chosen or usual) is None:
        raise InputError(
            "the model has no raster to take a grid from; classify a layer, "
            f"or give a raster as {option_name('grid')}, "
            f"or {option_name('cell_size')} with {option_name('mask')}"
        )
    return cells


def _usual_cells(backend: Backend, model: Model, bound: Binding) -> Cells | None:
    """The first raster's grid, or the one chosen in training. Rebound rasters bring their own."""
    rasters = bound.rasters
    in_play = [name for name in rasters if name in bound.rebound or name in bound.needed]
    if not bound.rebound.intersection(rasters):
        if model.grid:
            return Cells(backend, model.grid, "the model's grid")
        in_play = [name for name in rasters[:1] if bound.available(name)] or in_play
    return Cells.of(backend, bound.sources.raster(in_play[0])) if in_play else None


def _check_same_place(cells: Cells, bound: Binding) -> None:
    """Another town's roads must not be measured from the old town's grid."""
    opened = (bound.sources.open(name) for name in sorted(bound.rebound & set(bound.needed)))
    layers = [data for data in opened if isinstance(data, Layer)]
    sources = [bound.sources.features(layer, None) for layer in layers]
    if len(layers) == len(bound.needed) > 0 and not any(overlaps(cells, each) for each in sources):
        problem = misses(cells, sources[0])
        raise InputError(f"{problem}, or give the new place's {option_name('grid')}")
