"""Assessment and the report, in the dialogs that have them."""

from collections.abc import Callable
from typing import Any

from qgis.core import QgsProcessingOutputNumber

from geo_rough.workflow.assess.folds import FOLDS
from geo_rough.workflow.assess.result import Assessment
from geo_rough.workflow.assess.validate import Validation
from geo_rough.workflow.classify.result import Result
from geo_rough.workflow.model.model import Model
from geo_rough.workflow.pipeline import learn_and_map
from geo_rough.workflow.table.build import tabulate
from geo_rough.workflow.table.request import Training

from ..job import Job
from . import parameters as p
from . import results, training
from .destinations import FileDestination
from .form import Form

_FIGURES = {"overall_accuracy": "Overall accuracy", "kappa": "Kappa", "auc": "AUC"}


def outputs() -> list[Any]:
    return [
        p.file_output("REPORT", "Report", "HTML files (*.html)", optional=True),
        *(QgsProcessingOutputNumber(key.upper(), title) for key, title in _FIGURES.items()),
    ]


def report_parameters() -> list[Any]:
    return [
        *p.advanced(
            p.number(
                "FOLDS", "Folds of the assessment", "Each is held out in turn.", FOLDS, (2, 100)
            ),
            p.number(
                "BLOCK_SIZE",
                "Size of its blocks, in metres",
                "By default each training polygon stays in one fold, or each of 32 blocks.",
                None,
                (0.0, 1e8),
            ),
            p.switch("SWEEP", "Show accuracy against the number of rules", "It takes longer."),
        ),
        *outputs(),
    ]


def read_validation(form: Form) -> Validation:
    sizes = form.number("FOLDS"), form.number("BLOCK_SIZE") or None
    return Validation(*sizes, sweep=form.switch("SWEEP"), score=form.text("SCORE"))


def read_report(form: Form) -> FileDestination:
    return FileDestination(form, "REPORT", (".html", ".htm"))


def show(job: Job, found: Assessment) -> None:
    job.results |= {key.upper(): getattr(found, key) for key in _FIGURES}
    job.log_columns(str(found))


def read_one_step(
    form: Form, wanted: Training, classify: results.Classifying
) -> Callable[[Job], None]:
    """Learn, classify, save and report."""
    settings, save = training.read_settings(form), results.read_saving(form)
    report, asked = read_report(form), read_validation(form)

    def work(job: Job) -> None:
        def deliver(model: Model) -> Result:
            results.log_model(job, model)
            mapped = classify(job, model)
            save(job, model)
            return mapped

        rows = tabulate(job.backend, wanted, job.progress)
        path = report.checked(job) if report else None
        done = learn_and_map(
            job.backend,
            rows,
            settings,
            deliver,
            report=path,
            validation=asked,
            warnings=job.told,
            progress=job.progress,
        )
        if done.assessment:
            show(job, done.assessment)

    return work
