from typing import Any

from geo_rough.errors import InputError
from geo_rough.workflow.assess.against_reference import Reference
from geo_rough.workflow.assess.jobs import ReferenceCheck, assess_job
from geo_rough.workflow.model.rebind import Rebinding

from ..forms import checking, rebinding, training
from ..forms import parameters as p
from ..forms.form import Form
from ..job import Job
from .base import CHECK, Algorithm, Work


class AssessMap(Algorithm):
    """Checks a finished map, or a model, against places whose class you know.

    The reference must not be the training data. Its classes are matched to the map's by name.

    If the reference points are a random sample, simple or stratified by the map's classes, tick
    that: you then get areas that are adjusted for the map's errors, with confidence intervals.

    <b>Report</b> has the confusion matrix, and each class's accuracy and area.
    """

    key, title, section = "assessmap", "Assess against a reference", CHECK

    def definitions(self) -> list[Any]:
        return [
            p.layer(
                "MAP", "Finished map", [p.Kind.Raster, p.SHAPES], "Or a model, under Advanced."
            ),
            p.features(
                "REFERENCE", "Reference layer", p.TABLES, "With known classes.", optional=True
            ),
            p.field("TARGET", "Its class field", "REFERENCE", "Names or codes, as on the map."),
            p.switch(
                "PROBABILITY_SAMPLE", "The points are a random sample", "Then areas are estimated."
            ),
            *p.advanced(
                p.model_file("Model, in place of a map", optional=True),
                p.layer(
                    "LABELS", "Raster of classes", [p.Kind.Raster], "In place of a reference layer."
                ),
                *rebinding.basic(),
                training.mask(),
            ),
            *checking.outputs(),
        ]

    def plan(self, form: Form) -> Work:
        if form.given("MAP") == form.given("MODEL") or form.given("REFERENCE") == form.given(
            "LABELS"
        ):
            raise InputError("choose one map or model, and one reference")
        model = rebinding.read_model(form) if form.given("MODEL") else None
        subject, report = model or form.reference("MAP"), checking.read_report(form)
        asked = Reference(
            form.features("REFERENCE") or form.reference("LABELS"),
            list(filter(None, [form.text("TARGET")])),
            probability_sample=form.switch("PROBABILITY_SAMPLE"),
            mask=form.reference("MASK"),
            rebinding=rebinding.read(form, model) if model else Rebinding(),
        )

        def work(job: Job) -> None:
            path = report.checked(job) if report else None
            checking.show(
                job, assess_job(job.backend, ReferenceCheck(subject, asked), path, job.progress)
            )

        return work
