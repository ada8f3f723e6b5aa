from typing import Any

from ..forms import parameters as p
from ..forms import rebinding, results, training
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class ApplyToRaster(Algorithm):
    """Maps every cell with the rules of a saved model.

    For another date or place, choose the layers that stand in for those of training. Bands are
    matched by name where both rasters name them, and otherwise in order. Rules that were learned
    from a table take the bands that are called like its fields.

    <b>Classes</b> is the map. <b>Certainty</b> is the share of training cells on which the deciding
    rule was right. <b>Regions</b> show where a certain rule decides (positive), a less certain one
    (boundary), or only the closest (partial).
    """

    key, title, section = "applytoraster", "Apply a model to make a raster", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [
            p.model_file(),
            *rebinding.basic(),
            *rebinding.more(),
            *p.advanced(training.mask(), *training.grid()),
            *results.map_parameters(),
        ]

    def plan(self, form: Form) -> Work:
        model = rebinding.read_model(form)
        classify = results.read_map(form, rebinding.read(form, model), **training.read_grid(form))

        def work(job: Job) -> None:
            results.log_sources(job, model)
            classify(job, model)

        return work
