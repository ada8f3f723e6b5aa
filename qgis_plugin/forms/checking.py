"""Assessment and the report, in the dialogs that have them."""

from typing import Any

from qgis.core import QgsProcessingOutputNumber

from geo_rough.workflow import Assessment, Validation

from ..job import Job
from . import options, parameters
from .destinations import FileDestination
from .form import Form

_FIGURES = {"overall_accuracy": "Overall accuracy", "kappa": "Kappa", "auc": "AUC"}


def outputs() -> list[Any]:
    """Return the report's parameter, and the outputs for an assessment's main figures."""
    report = parameters.file_output("REPORT", "Report", "HTML files (*.html)", optional=True)
    figures = [QgsProcessingOutputNumber(key.upper(), title) for key, title in _FIGURES.items()]
    return [report, *figures]


def validation() -> list[Any]:
    """Return the parameters of cross-validation. A dialog has its own for the class to score."""
    return parameters.advanced(*options.every(Validation, but=["score"]))


def read_report(form: Form) -> FileDestination:
    """Return where the report goes. A script gets one too, unless it turns it off."""
    return FileDestination(form, "REPORT", (".html", ".htm"), written_if_omitted=True)


def show(job: Job, assessment: Assessment) -> None:
    """Put an assessment in the log, and its main figures among the results."""
    for key in _FIGURES:
        job.results[key.upper()] = getattr(assessment, key)
    job.log_columns(str(assessment))
