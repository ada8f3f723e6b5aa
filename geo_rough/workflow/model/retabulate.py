"""A model's attributes, measured where some layer has labels."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ...names import find_name, listing, normalize_name
from ...progress import Progress
from ...spatial.backend import Backend, Layer
from ...spatial.sources import as_layer
from ..table.build import Tabulation, TrainingTable
from ..table.request import Per, Plan, Training
from .map_grid import map_cells
from .model import Model
from .rebind import Binding


def _targets(data: Layer, given: Sequence[str], model: Model) -> list[str]:
    usual = model.labels.fields if model.labels else (model.target,)
    if not given and not set(map(normalize_name, usual)) <= set(map(normalize_name, data.fields)):
        raise InputError(
            f"name the target field of {data.name}, one of: {listing(data.fields, 80)}"
        )
    return [find_name(name, data.fields, "field", data.name) for name in given or usual]


def retabulate(
    backend: Backend,
    model: Model,
    bound: Binding,
    labels: Training,
    progress: Progress,
    *,
    reference: bool,
) -> TrainingTable:
    """Rows are what they were in training: the cells of the model's grid, or features."""
    data = backend.open(labels.layer, "the labels")
    targets = [model.target]
    if isinstance(data, Layer) and not labels.presence:
        targets = _targets(as_layer(data, "the labels"), labels.targets, model)
    bands_for_fields = bound.rasters != model.rasters and not any(
        each.features_only for each in bound.attributes
    )
    of_cells = model.rules.row_name == "cell" or bands_for_fields or not isinstance(data, Layer)
    per: Per = "cell" if of_cells else "feature"
    cells = (
        map_cells(backend, model, bound, labels.grid, labels.cell_size) if per == "cell" else None
    )
    plan = Plan(targets, bound.attributes, bound.sources, dict(model.record.left_out), per)
    return Tabulation(
        backend, replace(labels, target=targets), plan, progress, cells, reference
    ).of(data)
