from typing import Any

from geo_rough.workflow.assess.jobs import CrossValidation, assess_job

from ..forms import checking, training
from ..forms import parameters as p
from ..forms.form import Form
from ..job import Job
from .base import CHECK, Algorithm, Work


class AssessTraining(Algorithm):
    """Tells how accurate rules from this training data will be, by cross-validation.

    Each training polygon, or each block of points or parcels, is held out whole. Testing on random
    cells would flatter, as their neighbours are near copies.

    <b>Report</b> has the map, the confusion matrix, each class's accuracy and area, and whether
    the certainty can be trusted.
    """

    key, title, section = "assesstraining", "Assess by cross-validation", CHECK

    def definitions(self) -> list[Any]:
        score = p.text_line("SCORE", "Class for the ROC curve", "Of two classes, one is taken.")
        return [
            *training.basic(None),
            *training.more(None),
            *training.learning(),
            *p.advanced(score),
            *checking.report_parameters(),
        ]

    def plan(self, form: Form) -> Work:
        wanted, settings = training.read(form), training.read_settings(form)
        asked, report = checking.read_validation(form), checking.read_report(form)

        def work(job: Job) -> None:
            path = report.checked(job) if report else None
            checking.show(
                job,
                assess_job(
                    job.backend, CrossValidation(wanted, settings, asked), path, job.progress
                ),
            )

        return work
