from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterRasterDestination

from geo_rough.core.values import typed
from geo_rough.workflow.change import Change, change_job

from ..forms import attributes, results, training
from ..forms import parameters as p
from ..forms.destinations import MapDestination
from ..forms.form import Form
from ..job import Job
from .base import PLANNING, Algorithm, Work


class LandUseChange(Algorithm):
    """Learns rules for each transition between two land-use maps, and maps where it may come next.

    Choose the two maps and the drivers, such as slope or roads. The distance to each class is
    added.

    <b>Potential</b> ranks the cells of the later map for any change, and a further raster does so
    for each transition.

    The log compares the result with predicting no change: on a third, still later map if you have
    one, and otherwise on areas that were held out.
    """

    key, title, section = "landusechange", "Land-use change", PLANNING

    def definitions(self) -> list[Any]:
        raster = [p.Kind.Raster]
        return [
            p.layer("BEFORE", "Earlier map", raster, "A raster of classes.", optional=False),
            p.layer(
                "LABELS",
                "Later map",
                raster,
                "Classes are matched by name, or else by code.",
                optional=False,
            ),
            p.layer("CHECK", "A third map, to judge by", raster, "Of a still later date."),
            *attributes.basic(),
            *p.advanced(
                p.grid("CLASS_NAMES", "Names of the classes", ["Code", "Name"], "For the rules.")
            ),
            *training.more("cell", labelled=False),
            QgsProcessingParameterRasterDestination("OUTPUT", "Potential for any change"),
            *results.model_parameters(optional=True),
            QgsProcessingOutputNumber("FIGURE_OF_MERIT", "Figure of merit"),
        ]

    def plan(self, form: Form) -> Work:
        drivers, before, check = (
            training.read(form, "cell"),
            form.reference("BEFORE"),
            form.reference("CHECK"),
        )
        destination, save = MapDestination(form), results.read_saving(form)
        names = {typed(code): name for code, name in form.rows("CLASS_NAMES")}
        asked, settings = (
            Change(before, drivers, destination.path, check=check, class_names=names),
            training.read_settings(form),
        )

        def work(job: Job) -> None:
            found = change_job(job.backend, asked, settings, job.progress)
            destination.announce(job, found.paths, {title: title for title in found.paths})
            results.log_model(job, found.model)
            save(job, found.model)
            job.results["FIGURE_OF_MERIT"] = found.figure_of_merit
            job.log_columns(str(found))

        return work
