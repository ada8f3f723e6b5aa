"""The `recount` job: edited rules, with their measures counted on the training data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.column import Column
from ...core.learn.weighted.finish import refitted
from ...core.rough.table import KnowledgeTable
from ...core.rules.compile import recounted
from ...core.rules.parse import Sentence
from ...core.rules.rule import Rule, RuleSet
from ...errors import InputError
from ...names import listing
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ..table.build import TrainingTable
from ..table.request import Training
from .fit import model_of
from .model import Model
from .rebind import Rebinding, rebind
from .retabulate import retabulate


def _training(model: Model, layer: object, target: Sequence[str]) -> Training:
    """Return the request for the model's own training rows, or for those of another layer."""
    labels = model.labels
    if layer is None and (labels is None or labels.reference is None):
        raise InputError("the model does not remember its training data; give that too")
    if labels is None:
        return Training(layer, target)
    if layer is None and labels.masked and labels.mask is None:
        raise InputError(
            "the mask of training was in memory, so the model lacks it; give the training layer"
        )
    if layer is None:
        layer = labels.reference
    training = Training(layer, target, mask=labels.mask, sample=labels.sample)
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
    """Return the model with other rules, whose measures are counted on labelled data.

    The rules may use any of the model's attributes. If any has a weight or overrides, they vote,
    and their weights are fitted again. Otherwise they are tried in the order written.
    """
    bound = rebind(backend, model, rebinding or Rebinding(), model.attributes)
    training = _training(model, layer, target)
    rows = retabulate(backend, model, bound, training, progress, reference=False)
    table = replace(rows.table, decision=_in_classes_of(model.rules, rows))
    rules = replace(recounted(sentences, table, model.rules), row_name=rows.row_name)
    if rules.deciding.weighted:
        rules = _with_weights(rules, table, model)
    reduct = [name for name in model.names if name in rules.inputs]
    edited = model_of(replace(rows, table=table), reduct, rules, "edited")
    record = replace(edited.record, balance=model.record.balance)
    return replace(edited, grid=model.grid, record=record)


def _with_weights(rules: RuleSet, table: KnowledgeTable, model: Model) -> RuleSet:
    """Return the rules with fitted weights. Those of unchanged rules are already the fit's."""

    def without_weights(some: RuleSet) -> list[Rule]:
        return [replace(rule, weight=None) for rule in some]

    if model.rules.deciding.weighted and without_weights(rules) == without_weights(model.rules):
        return replace(rules, rules=model.rules.rules)
    return refitted(rules, table, balance=model.record.balance)


def _in_classes_of(rules: RuleSet, rows: TrainingTable) -> Column:
    """Return the rows' decision in the classes of some rules."""
    positions = rows.legend.positions_in(rules.legend)
    pairs = zip(rows.legend.names, positions, strict=True)
    unknown = [name for name, position in pairs if position is None]
    if unknown:
        raise InputError(
            f"the model has no class {listing(unknown)}; it has {listing(rules.class_names)}"
        )
    return Column(np.array(positions)[rows.table.outcomes()], rules.classes)
