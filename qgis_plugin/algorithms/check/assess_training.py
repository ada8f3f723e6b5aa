"""The algorithm that cross-validates training data."""

from typing import Any

from geo_rough.core.learn.settings import Settings
from geo_rough.workflow import CrossValidation, Validation, assess_job

from ...forms import checking, learning, options, parameters, training
from ...forms.form import Form
from ...job import Job, Work
from ..base import CHECK, Algorithm


class AssessTraining(Algorithm):
    """Tells how accurate rules from this training data will be, by cross-validation.

    Each training polygon, or each block of points or parcels, is held out whole. Testing on random
    cells would flatter, as their neighbours are near copies.

    <b>Report</b> has the map, the confusion matrix, each class's accuracy and area, and whether
    the certainty can be trusted.
    """

    key = "assesstraining"
    title = "Assess by cross-validation"
    section = CHECK

    def definitions(self) -> list[Any]:
        """Return the parameters for the training data, the learner, the folds and the report."""
        return [
            *training.basic(None),
            *training.more(None),
            *learning.settings_and_criteria(),
            *parameters.advanced(options.parameter(Validation, "score")),
            *checking.validation(),
            *checking.outputs(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of cross-validating and reporting."""
        request = CrossValidation(
            training.read(form), options.read(form, Settings), options.read(form, Validation)
        )
        report = checking.read_report(form)

        def work(job: Job) -> None:
            assessment = assess_job(job.backend, request, report.claim(job), job.progress)
            checking.show(job, assessment)

        return work
