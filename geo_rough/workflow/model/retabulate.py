"""A model's attributes, measured where some layer has labels."""

from collections.abc import Sequence
from dataclasses import replace

from ...names import find_name, normalize_name
from ...progress import Progress
from ...spatial.backend import Backend, Layer
from ...spatial.sources import as_layer
from ..table.build import ReferenceTabulation, Tabulation, TrainingTable
from ..table.request import Per, Plan, Training, no_target_error
from .map_grid import map_cells
from .model import Model
from .rebind import Binding


def retabulate(
    backend: Backend,
    model: Model,
    bound: Binding,
    labels: Training,
    progress: Progress,
    *,
    reference: bool,
) -> TrainingTable:
    """Measure a model's attributes where some data has labels.

    Rows are what they were in training: the cells of the model's grid, or features. With
    `reference`, they are to check a map against, and not to count rules on.
    """
    data = backend.open(labels.layer, "the labels")
    targets = [model.target]
    if isinstance(data, Layer) and not labels.presence:
        targets = _targets(as_layer(data, "the labels"), labels.targets, model)
    per = _per(model, bound) if isinstance(data, Layer) else "cell"
    cells = None
    if per == "cell":
        cells = map_cells(backend, model, bound, labels.grid, labels.cell_size)
    plan = Plan(targets, bound.attributes, bound.sources, dict(model.record.left_out), per)
    tabulation = ReferenceTabulation if reference else Tabulation
    return tabulation(backend, replace(labels, target=targets), plan, progress, cells).of(data)


def _targets(layer: Layer, names: Sequence[str], model: Model) -> list[str]:
    """Return the fields that the user names, or else those that the model was trained on."""
    if not names:
        names = model.labels.fields if model.labels else (model.target,)
        if not set(map(normalize_name, names)) <= set(map(normalize_name, layer.fields)):
            raise no_target_error(layer)
    return [find_name(name, layer.fields, "field", layer.name) for name in names]


def _per(model: Model, bound: Binding) -> Per:
    """Return what a row is. A model of fields maps cells where bands stand for all of them."""
    has_bands_for_fields = bound.rasters != model.rasters
    needs_features = any(attribute.features_only for attribute in bound.attributes)
    if model.rules.row_name == "cell" or (has_bands_for_fields and not needs_features):
        return "cell"
    return "feature"
