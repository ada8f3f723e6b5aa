from typing import Any

from qgis.core import QgsProcessingOutputString, QgsProcessingParameterPoint

from geo_rough.workflow.classify.why import Place, why_job

from ..backend.layers import crs_text
from ..forms import parameters as p
from ..forms import rebinding, training
from ..forms.form import Form
from ..job import Job
from .base import CHECK, Algorithm, Work


class WhyHere(Algorithm):
    """Explains the class of one place.

    Choose the model, and click the place on the map with the button beside Point. For a model of
    features, also choose their layer.

    The <b>log</b> shows the attribute values there, the deciding rule, and the other rules that
    matched.
    """

    key, title, section = "whyhere", "Why here?", CHECK

    def definitions(self) -> list[Any]:
        return [
            p.model_file(),
            p.explained(QgsProcessingParameterPoint("POINT", "Point"), "A place on the map."),
            p.features(
                "INPUT", "Layer of features", p.SHAPES, "Empty for a raster.", optional=True
            ),
            *p.advanced(*rebinding.basic(), *training.grid()),
            *rebinding.more(),
            QgsProcessingOutputString("CLASS", "Class"),
            QgsProcessingOutputString("EXPLANATION", "Explanation"),
        ]

    def plan(self, form: Form) -> Work:
        model, point = rebinding.read_model(form), form.read("Point", "POINT")
        place = Place(
            form.features("INPUT"),
            at=(point.x(), point.y()),
            crs=crs_text(form.read("PointCrs", "POINT")),
            rebinding=rebinding.read(form, model),
            **training.read_grid(form),
        )

        def work(job: Job) -> None:
            found = why_job(job.backend, model, place)
            job.results |= {"CLASS": found.to_dict()["name"], "EXPLANATION": str(found)}
            job.log(found)

        return work
