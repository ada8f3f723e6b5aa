"""The jobs that make a model, or read one: `fit`, `recount`, `rules` and `infer`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.learn.importance import Reduction, weigh_attributes
from ...core.learn.settings import Settings
from ...core.predict.infer import Answer, Facts, Reasoner, Search
from ...core.predict.rule_tree import COVERAGES, Linkage
from ...core.rules.parse import Sentence
from ...options import check_options, option
from ...present.listings import RuleFormat, format_rules
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ..output.checks import check_output
from ..output.staging import write_text
from ..table.build import TrainingTable, table_of
from ..table.request import Training
from .file import save_model
from .fit import fit
from .model import Model
from .rebind import Rebinding
from .recount import recount

_MODEL_SUFFIXES = (".json",)


def fit_job(
    backend: Backend,
    training: Training | TrainingTable,
    settings: Settings,
    output: object = None,
    progress: Progress = SILENT,
) -> Model:
    """Learn a model, and save it if there is an `output`."""
    table = table_of(backend, training, progress)
    if output is None:
        return fit(backend, table, settings, progress)
    target = check_output(output, _MODEL_SUFFIXES, backend.inputs())
    model = fit(backend, table, settings, progress)
    save_model(model, target.path)
    return model


def reduce_job(
    backend: Backend, training: Training, settings: Settings, progress: Progress = SILENT
) -> Reduction:
    """Return the reduct that learning chooses, and what each attribute adds."""
    table = table_of(backend, training, progress)
    model = fit(backend, table, settings, progress)
    task = table.task(settings, progress)
    return weigh_attributes(table.table, model.reduct, model.record.selection, task)


@dataclass(frozen=True)
class Recounting:
    """Edited rules, and the labelled data to count them on."""

    sentences: Sequence[Sentence]
    layer: object = None
    """By default the model's own training data."""
    target: Sequence[str] = ()
    rebinding: Rebinding | None = None


def recount_job(
    backend: Backend,
    model: Model,
    request: Recounting,
    output: object = None,
    progress: Progress = SILENT,
) -> Model:
    """Return the model with the edited rules, and save it if there is an `output`."""
    if output is not None:
        check_output(output, _MODEL_SUFFIXES, backend.inputs())
    edited = recount(
        backend,
        model,
        request.sentences,
        request.layer,
        request.target,
        request.rebinding,
        progress,
    )
    if output is not None:
        # Only now is it known which files lie behind the training data.
        save_model(edited, check_output(output, (), backend.inputs()).path)
    return edited


@dataclass(frozen=True)
class Export:
    """The form in which rules are given out."""

    format: RuleFormat = option(
        "text",
        "Format",
        "The last is a QGIS style whose legend is the rules.",
        choices={
            "text": "Text",
            "inverse": "Inverse rules",
            "csv": "CSV",
            "json": "JSON",
            "sql": "SQL",
            "qgis": "QGIS expression",
            "qml": "QGIS style",
        },
    )
    geometry: Literal["point", "line", "polygon"] = option(
        "polygon",
        "Geometry of the style's layer",
        "The geometry of the layer that a style is for.",
        choices={"polygon": "Polygons", "line": "Lines", "point": "Points"},
    )

    def __post_init__(self) -> None:
        check_options(self)


def rules_job(backend: Backend, model: Model, request: Export, output: object = None) -> str:
    """Return the rules in some form, and write them in UTF-8 if there is an `output`."""
    text = format_rules(model.rules, request.format, request.geometry)
    if output is not None:
        backend.protect(model.references)
        write_text(check_output(output, (), backend.inputs()).path, text + "\n")
    return text


@dataclass(frozen=True)
class Inference:
    """How the rule for some facts is searched for."""

    search: Search = option(
        "exact",
        "Search",
        "Every rule, or one path in a tree or a forest, which may miss the closest rule.",
        choices={"exact": "Every rule", "ahc": "A tree (AHC)", "mahc": "A forest (mAHC)"},
    )
    linkage: Linkage = option(
        "complete",
        "Linkage",
        "How the tree is clustered.",
        choices={name: name for name in ("complete", "average", "single")},
    )
    coverage: str | float = option(
        "hybrid",
        "Coverage",
        "What makes a path promising.",
        choices={name: name for name in COVERAGES},
    )

    def __post_init__(self) -> None:
        check_options(self)


def infer_job(model: Model, facts: Facts, request: Inference) -> Answer:
    """Return the decision that some facts lead to."""
    reasoner = Reasoner(model.rules, request.search, request.linkage, others=model.names)
    return reasoner(facts, request.coverage)
