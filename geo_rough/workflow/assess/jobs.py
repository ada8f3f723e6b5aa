"""The two ways to assess, each with its report."""

from pathlib import Path

from ...core.learn.settings import Settings
from ...paths import FileReference
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ..model.file import load_model
from ..model.fit import fit
from ..model.model import Model
from ..table.build import tabulate
from ..table.request import Training
from .against_reference import Reference, assess_map, assess_model
from .report import TrainingRun, noting, report_target, theory_of, write_report
from .result import Assessment
from .validate import Validation, own_map, survey, validated


def cross_check(
    backend: Backend,
    training: Training,
    settings: Settings,
    asked: Validation,
    report: object = None,
    progress: Progress = SILENT,
) -> Assessment:
    """The areas and pictures are those of a model of all the rows."""
    target = None if report is None else report_target(report, ())
    with noting() as told:
        rows, model, mapped = tabulate(backend, training, progress), None, None
        assess = validated(backend, rows, settings, asked, progress)
        if target or rows.row_name != "row":
            model = fit(rows, settings, progress)
            mapped = survey(backend, model, own_map(rows), asked.score, progress)
    if target and model and mapped:
        trained = TrainingRun(model, assess, theory_of(rows, model, settings, progress))
        trained.report(report_target(target, backend.inputs()), mapped, told)
    return assess(mapped)


def _is_model_file(path: Path) -> bool:
    """A map may be GeoJSON in a .json file too."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return path.suffix.lower() == ".txt"
    with path.open("rb") as file:
        return b"FeatureCollection" not in file.read(1000)


def check_against(
    backend: Backend,
    subject: object,
    asked: Reference,
    report: object = None,
    progress: Progress = SILENT,
) -> Assessment:
    """`subject` is a model, its file, or a finished map."""
    target, file = None if report is None else report_target(report, ()), FileReference.of(subject)
    model = subject if isinstance(subject, Model) else None
    if file and _is_model_file(file.path):
        model = load_model(file.path)
    with noting() as told:
        if model:
            found, mapped = assess_model(backend, model, asked, progress)
        else:
            found, mapped = assess_map(backend, subject, asked, progress)
    if target:
        name = model.target if model else file.path.name if file else "A map"
        title = f"{name}: checked against a reference"
        write_report(report_target(target, backend.inputs()), title, model, found, mapped, told)
    return found
