"""The algorithm that gives each cell its rough-set region."""

from typing import Any

from qgis.core import QgsProcessingOutputRasterLayer, QgsProcessingParameterRasterDestination

from geo_rough.workflow import MEMBERSHIP_TITLE, approximate_grid

from ...forms import theory
from ...forms.destinations import MapDestination
from ...forms.form import Form
from ...job import Job, Work
from ..base import THEORY, Algorithm


class ApproximateRaster(Algorithm):
    """Maps where the attributes settle the class, and where they do not.

    Cells that are equal on all attributes, once those are cut into bins, form a granule.

    <b>Approximations</b> shows, for one class, the granules whose training cells are all of it
    (lower), partly (boundary) or not at all (negative). For all classes it shows each one's lower
    approximation, and the boundary.

    <b>Rough membership</b> is the share of a granule's training cells in the class, or in its
    largest class.
    """

    key = "approximateraster"
    title = "Map approximations as a raster"
    section = THEORY

    def definitions(self) -> list[Any]:
        """Return the parameters for the table, the class and the two rasters."""
        return [
            *theory.approximation_parameters("cell"),
            QgsProcessingParameterRasterDestination("OUTPUT", "Approximations"),
            QgsProcessingOutputRasterLayer("MEMBERSHIP", MEMBERSHIP_TITLE),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of approximating and writing the rasters."""
        approximate = theory.read_approximation(form, "cell")
        destination = MapDestination(form)

        def work(job: Job) -> None:
            table, approximations = approximate(job)
            regions, membership = approximate_grid(
                job.backend, table, approximations, destination.path, job.progress
            )
            paths = {"region": regions, "membership": membership}
            destination.announce(job, paths, {"membership": MEMBERSHIP_TITLE})

        return work
