"""The algorithm that gives each feature its rough-set region."""

from typing import Any

from geo_rough.workflow import approximate_layer

from ...forms import parameters, theory
from ...forms.destinations import LayerDestination
from ...forms.form import Form
from ...job import Job, Work
from ..base import THEORY, Algorithm


class ApproximateFeatures(Algorithm):
    """Shows for which features the attributes settle the class, and for which they do not.

    Features that are equal on all attributes, once those are cut into bins, form a granule.

    <b>Approximations</b> is a copy of the layer. For one class, gr_region says whether a feature's
    granule is all of that class (lower), partly (boundary) or not at all (negative). For all
    classes it names the lower approximation, or the boundary. gr_member is the rough membership:
    the granule's share in the class, or in its largest class.
    """

    key = "approximatefeatures"
    title = "Map approximations of features"
    section = THEORY

    def definitions(self) -> list[Any]:
        """Return the parameters for the table, the class and the copy of the layer."""
        return [
            *theory.approximation_parameters("feature"),
            parameters.layer_output("OUTPUT", "Approximations"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of approximating and writing the layer."""
        approximate = theory.read_approximation(form, "feature")
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            table, approximations = approximate(job)
            regions = approximate_layer(job.backend, table, approximations, progress=job.progress)
            destination.write(job, regions.layer, regions.fields, style=regions.style)

        return work
