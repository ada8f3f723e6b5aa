"""The algorithm that checks a map or a model against a reference."""

from typing import Any

from geo_rough.errors import InputError
from geo_rough.workflow import Rebinding, Reference, ReferenceCheck, assess_job

from ...forms import checking, options, parameters, rebinding, training
from ...forms.form import Form
from ...forms.parameters import RASTERS, SHAPES, TABLES
from ...job import Job, Work
from ..base import CHECK, Algorithm


class AssessMap(Algorithm):
    """Checks a finished map, or a model, against places whose class you know.

    The reference must not be the training data. Its classes are matched to the map's by name.

    If the reference points are a random sample, simple or stratified by the map's classes, tick
    that: you then get areas that are adjusted for the map's errors, with confidence intervals.

    <b>Report</b> has the confusion matrix, and each class's accuracy and area.
    """

    key = "assessmap"
    title = "Assess against a reference"
    section = CHECK

    def definitions(self) -> list[Any]:
        """Return the parameters for what is checked, the reference and the report."""
        return [
            parameters.layer(
                "MAP", "Finished map", [RASTERS, SHAPES], "Or a model, under Advanced."
            ),
            parameters.features(
                "REFERENCE", "Reference layer", TABLES, "With known classes.", optional=True
            ),
            parameters.field(
                "TARGET", "Its class field", "REFERENCE", "Names or codes, as on the map."
            ),
            options.parameter(Reference, "probability_sample"),
            *parameters.advanced(
                parameters.model_file("Model, in place of a map", optional=True),
                parameters.layer(
                    "LABELS", "Raster of classes", [RASTERS], "In place of a reference layer."
                ),
                *rebinding.basic(),
                training.mask(),
            ),
            *checking.outputs(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of assessing and reporting."""
        has_one_subject = form.is_set("MAP") != form.is_set("MODEL")
        has_one_reference = form.is_set("REFERENCE") != form.is_set("LABELS")
        if not (has_one_subject and has_one_reference):
            raise InputError("choose one map or model, and one reference")
        subject: object
        if form.is_set("MODEL"):
            subject = rebinding.read_model(form)
            new_sources = rebinding.read(form, subject, has_more=False)
        else:
            subject = form.reference("MAP")
            new_sources = Rebinding()
        target = form.text("TARGET")
        reference = options.read(
            form,
            Reference,
            layer=form.features("REFERENCE") or form.reference("LABELS"),
            target=[target] if target else [],
            rebinding=new_sources,
        )
        request = ReferenceCheck(subject, reference)
        report = checking.read_report(form)

        def work(job: Job) -> None:
            assessment = assess_job(job.backend, request, report.claim(job), job.progress)
            checking.show(job, assessment)

        return work
