"""The algorithm that models the change between two land-use maps."""

from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterRasterDestination

from geo_rough.core.learn.settings import Settings
from geo_rough.workflow import Change, change_job

from ...forms import attributes, learning, options, parameters, saving, training
from ...forms.destinations import MapDestination
from ...forms.form import Form
from ...forms.parameters import RASTERS
from ...job import Job, Work
from ..base import PLANNING, Algorithm


class LandUseChange(Algorithm):
    """Learns rules for each transition between two land-use maps, and maps where it may come next.

    Choose the two maps and the drivers, such as slope or roads. The distance to each class is
    added.

    <b>Potential</b> ranks the cells of the later map for any change, and a further raster does so
    for each transition.

    The log compares the result with predicting no change: on a third, still later map if you have
    one, and otherwise on areas that were held out.
    """

    key = "landusechange"
    title = "Land-use change"
    section = PLANNING

    def definitions(self) -> list[Any]:
        """Return the parameters for the maps, the drivers and the outputs."""
        class_names = options.parameter(Change, "class_names", headers=["Code", "Name"])
        return [
            parameters.layer(
                "BEFORE", "Earlier map", [RASTERS], "A raster of classes.", optional=False
            ),
            parameters.layer(
                "LABELS",
                "Later map",
                [RASTERS],
                "Classes are matched by name, or else by code.",
                optional=False,
            ),
            options.parameter(Change, "check", layer_kinds=[RASTERS]),
            *attributes.basic(),
            *parameters.advanced(class_names),
            *training.more_without_class_field(),
            QgsProcessingParameterRasterDestination("OUTPUT", "Potential for any change"),
            *saving.outputs(optional=True),
            QgsProcessingOutputNumber("FIGURE_OF_MERIT", "Figure of merit"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of learning the transitions and mapping their potential."""
        later = form.reference("LABELS")
        drivers = training.read_table(form, later, attributes.Measures(form))
        before = form.reference("BEFORE")
        request = options.read(form, Change, before=before, drivers=drivers, output=None)
        # The outputs are read last, so that they are checked against every input.
        destination = MapDestination(form)
        model_outputs = saving.ModelOutputs(form)

        def work(job: Job) -> None:
            model_file = model_outputs.file.claim(job)
            whole_request = replace(request, output=destination.path, model_file=model_file)
            change = change_job(job.backend, whole_request, Settings(), job.progress)
            destination.announce(job, change.paths, {title: title for title in change.paths})
            learning.log_model(job, change.model)
            model_outputs.finish(job, change.model)
            job.results["FIGURE_OF_MERIT"] = change.figure_of_merit
            job.log_columns(str(change))

        return work
