"""The `recount` job: edited rules, with their measures counted on the training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.column import Column
from ...core.rules.compile import recounted
from ...core.rules.parse import Sentence
from ...errors import InputError
from ...names import listing
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ..table.request import Training
from .fit import model_of
from .model import Model
from .rebind import Rebinding, rebind
from .retabulate import retabulate


def _training(model: Model, layer: object, target: Sequence[str]) -> Training:
    labels = model.labels
    if layer is None and (labels is None or labels.reference is None):
        raise InputError("the model does not remember its training data; give that too")
    if labels is None:
        return Training(layer, target)
    if layer is None and labels.masked and labels.mask is None:
        raise InputError(
            "the mask of training was in memory, so the model lacks it; give the training layer"
        )
    own = labels.reference if layer is None else layer
    training = Training(own, target, mask=labels.mask, sample=labels.sample)
    if labels.presence is None:
        return training
    draw = labels.presence
    return replace(training, presence=True, background=draw.background, exclusion=draw.exclusion)


def recount(
    backend: Backend,
    model: Model,
    sentences: Sequence[Sentence],
    layer: object = None,
    target: Sequence[str] = (),
    rebinding: Rebinding | None = None,
    progress: Progress = SILENT,
) -> Model:
    """The rules may use any of the model's attributes, and are tried in the order written."""
    bound = rebind(backend, model, rebinding or Rebinding(), model.attributes)
    rows = retabulate(
        backend, model, bound, _training(model, layer, target), progress, reference=False
    )
    positions = rows.legend.positions_in(model.rules.legend)
    if None in positions:
        new = [name for name, n in zip(rows.legend.names, positions, strict=True) if n is None]
        raise InputError(
            f"the model has no class {listing(new)}; it has {listing(model.rules.class_names)}"
        )
    decision = Column(np.array(positions)[rows.table.outcomes()], model.rules.classes)
    table = replace(rows.table, decision=decision)
    rules = replace(recounted(sentences, table, model.rules), row_name=rows.row_name)
    reduct = [name for name in model.names if name in model.reduct or name in rules.scales]
    edited = model_of(replace(rows, table=table), reduct, rules, "edited")
    return replace(edited, grid=model.grid)
