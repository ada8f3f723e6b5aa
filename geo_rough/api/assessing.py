"""assess, why, recount and change."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from ..adapters.backend import GeoBackend
from ..core.column import Category
from ..core.rules.parse import read_sentences
from ..options import request_from
from ..present.pages import assessment_html
from ..progress import SILENT, Progress
from ..workflow.assess import result as assessment
from ..workflow.assess.against_reference import Reference
from ..workflow.assess.folds import FOLDS
from ..workflow.assess.jobs import (
    CrossValidation,
    ReferenceCheck,
    assess_job,
    check_assessment_options,
)
from ..workflow.assess.validate import Validation
from ..workflow.change import Change, ChangeResult, change_job
from ..workflow.classify.why import Place, Why, why_job
from ..workflow.model.recount import recount as recount_rules
from ..workflow.model.rule_files import sentences_in
from .arguments import (
    Attributes,
    FitOptions,
    ModelOrPath,
    RebindOptions,
    Target,
    lasting,
    model_in,
    rebinding_of,
    settings_of,
    targets_in,
    training_of,
)
from .facades import Model, dressed


class AssessOptions(FitOptions, total=False):
    fields: Mapping[str, str]
    keep: list[str]


@dataclass(frozen=True, repr=False)
class Assessment(assessment.Assessment):
    def _repr_html_(self) -> str:
        return assessment_html(self.to_dict())

    def to_frame(self, table: str = "classes") -> Any:
        """`classes`, `confusion`, `regions`, `cf_bands`, `zones` or `sweep`, as a DataFrame."""
        import pandas

        if table != "confusion":
            return pandas.DataFrame(getattr(self, table))
        axes = (pandas.Index(self.confusion[name], name=name) for name in ("reference", "map"))
        return pandas.DataFrame(self.confusion["counts"], *axes)


def assess(
    subject: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    reference: object = None,
    probability_sample: bool = False,
    folds: int = FOLDS,
    block_size: float | None = None,
    score: Category | None = None,
    sweep: bool = False,
    report: str | os.PathLike[str] | None = None,
    progress: Progress = SILENT,
    **options: Unpack[AssessOptions],
) -> Assessment:
    """Cross-validate training data, or check a model or a finished map against a `reference`."""
    values = {**locals(), **options}
    check_assessment_options(values, has_reference=reference is not None)
    request: CrossValidation | ReferenceCheck
    if reference is None:
        training = training_of(subject, target, attributes, options)
        request = CrossValidation(training, settings_of(options), request_from(Validation, values))
    else:
        against = request_from(
            Reference,
            values,
            layer=lasting(reference),
            target=targets_in(target),
            mask=lasting(options.get("mask")),
            rebinding=rebinding_of(options),
        )
        request = ReferenceCheck(lasting(subject), against)
    with GeoBackend() as backend:
        found = assess_job(backend, request, report, progress)
    return dressed(Assessment, found)


def why(
    model: ModelOrPath,
    layer: object = None,
    *,
    at: tuple[float, float] | None = None,
    crs: str | None = None,
    where: str | None = None,
    row: int | None = None,
    grid: object = None,
    cell_size: float | None = None,
    **options: Unpack[RebindOptions],
) -> Why:
    """The values at a coordinate or of a feature, its deciding rule, and the others that match."""
    place = Place(layer, rebinding_of(options), at, crs, where, row, lasting(grid), cell_size)
    with GeoBackend() as backend:
        return why_job(backend, model_in(model), place)


def recount(
    model: ModelOrPath,
    rules: str | os.PathLike[str],
    training: object = None,
    target: Target = None,
    *,
    progress: Progress = SILENT,
    **options: Unpack[RebindOptions],
) -> Model:
    """The model with other rules, as text or in a file, counted on its training data."""
    is_text = isinstance(rules, str) and " then " in rules.casefold()
    sentences = read_sentences(str(rules)) if is_text else sentences_in(Path(rules))
    with GeoBackend() as backend:
        labels = lasting(training), targets_in(target)
        return Model.of(
            recount_rules(
                backend, model_in(model), sentences, *labels, rebinding_of(options), progress
            )
        )


def change(
    before: object,
    after: object,
    attributes: Attributes = (),
    *,
    output: str | os.PathLike[str],
    check: object = None,
    class_names: Mapping[Category, str] | None = None,
    progress: Progress = SILENT,
    **options: Unpack[FitOptions],
) -> ChangeResult:
    """Rules for each transition between two maps, and maps of where each may come next."""
    drivers = training_of(after, None, attributes, options)
    asked = Change(
        lasting(before), drivers, output, check=lasting(check), class_names=dict(class_names or {})
    )
    with GeoBackend() as backend:
        found = change_job(backend, asked, settings_of(options), progress)
    return dressed(ChangeResult, found, model=Model.of(found.model))
