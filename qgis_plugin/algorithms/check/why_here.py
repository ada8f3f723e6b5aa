"""The algorithm that explains the class of one place."""

from typing import Any

from qgis.core import QgsProcessingOutputString, QgsProcessingParameterPoint

from geo_rough.workflow import Place, why_job

from ...backend.layers import crs_text
from ...forms import options, parameters, rebinding, training
from ...forms.form import Form
from ...forms.parameters import SHAPES
from ...job import Job, Work
from ..base import CHECK, Algorithm


class WhyHere(Algorithm):
    """Explains the class of one place.

    Choose the model, and click the place on the map with the button beside Point. For a model of
    features, also choose their layer.

    The <b>log</b> shows the attribute values there, the deciding rule, and the other rules that
    matched.
    """

    key = "whyhere"
    title = "Why here?"
    section = CHECK

    def definitions(self) -> list[Any]:
        """Return the parameters for the model and the place, and the explanation's outputs."""
        point = QgsProcessingParameterPoint("POINT", options.title_of(Place, "at"))
        return [
            parameters.model_file(),
            parameters.with_help(point, "A place on the map."),
            parameters.features(
                "INPUT", "Layer of features", SHAPES, "Empty for a raster.", optional=True
            ),
            *parameters.advanced(*rebinding.basic(), *training.grid()),
            *rebinding.more(),
            QgsProcessingOutputString("CLASS", "Class"),
            QgsProcessingOutputString("EXPLANATION", "Explanation"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of explaining the place."""
        model = rebinding.read_model(form)
        point = form.read("Point", "POINT")
        place = options.read(
            form,
            Place,
            layer=form.features("INPUT"),
            at=(point.x(), point.y()),
            crs=crs_text(form.read("PointCrs", "POINT")),
            rebinding=rebinding.read(form, model),
        )

        def work(job: Job) -> None:
            explanation = why_job(job.backend, model, place)
            job.results["CLASS"] = explanation.to_dict()["name"]
            job.results["EXPLANATION"] = str(explanation)
            job.log(explanation)

        return work
