from typing import Any

from geo_rough.workflow.analyze.maps import approximate_layer

from ..forms import parameters as p
from ..forms import theory
from ..forms.destinations import LayerDestination
from ..forms.form import Form
from ..job import Job
from .base import THEORY, Algorithm, Work


class ApproximateFeatures(Algorithm):
    """Shows for which features the attributes settle the class, and for which they do not.

    Features that are equal on all attributes, once those are cut into bins, form a granule.

    <b>Approximations</b> is a copy of the layer. For one class, gr_region says whether a feature's
    granule is all of that class (lower), partly (boundary) or not at all (negative). For all
    classes it names the lower approximation, or the boundary. gr_member is the rough membership:
    the granule's share in the class, or in its largest class.
    """

    key, title, section = "approximatefeatures", "Map approximations of features", THEORY

    def definitions(self) -> list[Any]:
        output = p.layer_output("OUTPUT", "Approximations")
        return [*theory.approximation_parameters("feature"), output]

    def plan(self, form: Form) -> Work:
        approximate = theory.read_approximation(form, "feature")
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            done = approximate_layer(job.backend, *approximate(job), None, job.progress)
            destination.write(job, done.layer, done.fields, style=done.style)

        return work
