"""The algorithm that makes a map with a saved model."""

from typing import Any

from ...forms import parameters, rebinding, results, training
from ...forms.form import Form
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm


class ApplyToRaster(Algorithm):
    """Maps every cell with the rules of a saved model.

    For another date or place, choose the layers that stand in for those of training. Bands are
    matched by name where both rasters name them, and otherwise in order. Rules that were learned
    from a table take the bands that are called like its fields.

    <b>Classes</b> is the map. <b>Certainty</b> is the share of training cells on which the deciding
    rule was right. <b>Regions</b> show where a certain rule decides (positive), a less certain one
    (boundary), or only the closest (partial).
    """

    key = "applytoraster"
    title = "Apply a model to make a raster"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the model, any new sources and the map."""
        return [
            parameters.model_file(),
            *rebinding.basic(),
            *rebinding.more(),
            *parameters.advanced(training.mask(), *training.grid()),
            *results.map_parameters(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of making the map."""
        model = rebinding.read_model(form)
        classify = results.read_map(form, rebinding=rebinding.read(form, model))

        def work(job: Job) -> None:
            rebinding.log_sources(job, model)
            classify(job, model)

        return work
