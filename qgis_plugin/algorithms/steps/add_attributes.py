"""The algorithm that adds spatial attributes to a layer as fields."""

from typing import Any

from geo_rough.names import listing
from geo_rough.workflow import measure

from ...forms import attributes, parameters
from ...forms.destinations import LayerDestination
from ...forms.form import Form
from ...forms.parameters import SHAPES
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm


class AddAttributes(Algorithm):
    """Measures each feature against other layers, and adds the values as fields.

    A raster gives its mean under the feature, or for categories its majority. Distances are in
    metres between whole shapes. Inside means more than half of the area or length.

    <b>With attributes</b> is a copy of the layer with a new field for each measure.
    """

    key = "addattributes"
    title = "Add spatial attributes to a layer"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the layer, the measures and the copy."""
        return [
            parameters.features("INPUT", "Layer", SHAPES, "The features to measure."),
            *attributes.basic(),
            *attributes.more_of_features(),
            parameters.layer_output("OUTPUT", "With attributes"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of measuring the features and writing their copy."""
        layer = form.features("INPUT")
        measures = attributes.Measures(form, of_features=True)
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            base, fields = measure(
                job.backend, layer, measures.attributes, measures.sources, job.progress
            )
            destination.write(job, base, fields)
            job.log(f"Added: {listing(fields)}")

        return work
