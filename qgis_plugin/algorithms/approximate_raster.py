from typing import Any

from qgis.core import QgsProcessingOutputRasterLayer, QgsProcessingParameterRasterDestination

from geo_rough.workflow.analyze.maps import MEMBERSHIP_TITLE, approximate_grid

from ..forms import theory
from ..forms.destinations import MapDestination
from ..forms.form import Form
from ..job import Job
from .base import THEORY, Algorithm, Work


class ApproximateRaster(Algorithm):
    """Maps where the attributes settle the class, and where they do not.

    Cells that are equal on all attributes, once those are cut into bins, form a granule.

    <b>Approximations</b> shows, for one class, the granules whose training cells are all of it
    (lower), partly (boundary) or not at all (negative). For all classes it shows each one's lower
    approximation, and the boundary.

    <b>Rough membership</b> is the share of a granule's training cells in the class, or in its
    largest class.
    """

    key, title, section = "approximateraster", "Map approximations as a raster", THEORY

    def definitions(self) -> list[Any]:
        return [
            *theory.approximation_parameters("cell"),
            QgsProcessingParameterRasterDestination("OUTPUT", "Approximations"),
            QgsProcessingOutputRasterLayer("MEMBERSHIP", MEMBERSHIP_TITLE),
        ]

    def plan(self, form: Form) -> Work:
        approximate, destination = theory.read_approximation(form, "cell"), MapDestination(form)

        def work(job: Job) -> None:
            main, other = approximate_grid(
                job.backend, *approximate(job), destination.path, job.progress
            )
            titles = {"membership": MEMBERSHIP_TITLE}
            destination.announce(job, {"region": main, "membership": other}, titles)

        return work
