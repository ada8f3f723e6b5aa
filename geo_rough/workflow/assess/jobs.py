"""The `assess` job: by cross-validation or against a reference, each with its report."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.learn.settings import Settings
from ...errors import InputError
from ...options import options_of, refuse_given
from ...paths import FileReference
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spelling import option_name
from ..model.file import load_model
from ..model.model import Model
from ..model.rebind import Rebinding
from ..table.build import TrainingTable, table_of
from ..table.request import Training
from .against_reference import Reference, assess_map, assess_model
from .report import TrainingRun, noting, report_target, theory_of, write_report
from .result import Assessment
from .validate import CrossValidator, Validation, own_map, survey


@dataclass(frozen=True)
class CrossValidation:
    """Training data, and how to learn from it and to hold it out."""

    training: Training | TrainingTable
    settings: Settings
    validation: Validation


@dataclass(frozen=True)
class ReferenceCheck:
    """A model, its file or a finished map, and what to check it against."""

    subject: object
    reference: Reference


def check_assessment_options(values: Mapping[str, Any], *, has_reference: bool) -> None:
    """Refuse any option that belongs only to the other way of assessing."""
    of_training = {**options_of(Training), **options_of(Settings), **options_of(Validation)}
    of_reference = {**options_of(Reference), **options_of(Rebinding)}
    if has_reference:
        misplaced = {key: of_training[key] for key in of_training if key not in of_reference}
        refuse_given(misplaced, values, "is for training, not for a reference")
    else:
        misplaced = {key: of_reference[key] for key in of_reference if key not in of_training}
        refuse_given(misplaced, values, f"is for a {option_name('reference')}; give that too")


def assess_job(
    backend: Backend,
    request: CrossValidation | ReferenceCheck,
    report: object = None,
    progress: Progress = SILENT,
) -> Assessment:
    """Assess in either way, and write a report if there is a path for one."""
    target = None if report is None else report_target(report, ())
    if isinstance(request, CrossValidation):
        return _cross_validate(backend, request, target, progress)
    return _check_against(backend, request, target, progress)


def _cross_validate(
    backend: Backend, request: CrossValidation, report: Path | None, progress: Progress
) -> Assessment:
    """Cross-validate. The areas and pictures are those of a model of all the rows."""
    if isinstance(request.training, Training) and isinstance(request.training.layer, Model):
        raise InputError(f"a model is checked against a {option_name('reference')}; give that too")
    settings = request.settings
    with noting() as warnings:
        table = table_of(backend, request.training, progress)
        validator = CrossValidator(backend, table, settings, request.validation, progress)
        assess = validator.validate()
        if report is None and table.row_name == "row":
            return assess(None)
        model = validator.fitted.model
        mapped = survey(backend, model, own_map(table), request.validation.score, progress)
    if report:
        run = TrainingRun(model, assess, theory_of(table, model, settings, progress))
        run.report(report_target(report, backend.inputs()), mapped, warnings)
    return assess(mapped)


def _is_model_file(path: Path) -> bool:
    """Return whether a file holds a model or rules. A map may be GeoJSON in a .json file too."""
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return True
    if suffix != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"FeatureCollection" not in file.read(1000)


def _check_against(
    backend: Backend, request: ReferenceCheck, report: Path | None, progress: Progress
) -> Assessment:
    file = FileReference.of(request.subject)
    model = request.subject if isinstance(request.subject, Model) else None
    if file and _is_model_file(file.path):
        model = load_model(file.path)
    with noting() as warnings:
        if model:
            assessment, mapped = assess_model(backend, model, request.reference, progress)
            name = model.target
        else:
            assessment, mapped = assess_map(backend, request.subject, request.reference, progress)
            name = file.path.name if file else "A map"
    if report:
        target = report_target(report, backend.inputs())
        title = f"{name}: checked against a reference"
        write_report(target, title, model, assessment, mapped, warnings)
    return assessment
