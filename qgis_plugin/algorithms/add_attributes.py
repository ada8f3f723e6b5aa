from typing import Any

from geo_rough.names import listing
from geo_rough.workflow.table.add_attributes import measure

from ..forms import attributes
from ..forms import parameters as p
from ..forms.destinations import LayerDestination
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class AddAttributes(Algorithm):
    """Measures each feature against other layers, and adds the values as fields.

    A raster gives its mean under the feature, or for categories its majority. Distances are in
    metres between whole shapes. Inside means more than half of the area or length.

    <b>With attributes</b> is a copy of the layer with a new field for each measure.
    """

    key, title, section = "addattributes", "Add spatial attributes to a layer", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [
            p.features("INPUT", "Layer", p.SHAPES, "The features to measure."),
            *attributes.basic(),
            *attributes.more(of_features=True),
            p.layer_output("OUTPUT", "With attributes"),
        ]

    def plan(self, form: Form) -> Work:
        layer, wanted = form.features("INPUT"), attributes.Measures(form)
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            base, fields = measure(
                job.backend, layer, wanted.attributes, wanted.sources, job.progress
            )
            destination.write(job, base, fields)
            job.log(f"Added: {listing(fields)}")

        return work
