from typing import Any

from ..forms import parameters as p
from ..forms import rebinding, results, training
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class ApplyToFeatures(Algorithm):
    """Classifies a layer or a table with the rules of a saved model.

    For another date or place, choose the layers that stand in for those of training.

    <b>Classified</b> is a copy of the layer with the class (gr_class), the deciding rule (gr_rule),
    and the share of training rows on which that rule was right (gr_cf). gr_region says whether a
    certain rule decides (positive), a less certain one (boundary), or only the closest (partial).
    """

    key, title, section = "applytofeatures", "Apply a model to features", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [
            p.model_file(),
            p.features("INPUT", "Layer to classify", p.TABLES, "Every feature gets a result."),
            *rebinding.basic(),
            *rebinding.more(),
            *p.advanced(training.mask()),
            *results.layer_parameters(),
        ]

    def plan(self, form: Form) -> Work:
        model = rebinding.read_model(form)
        classify = results.read_layer(form, rebinding.read(form, model), form.features("INPUT"))

        def work(job: Job) -> None:
            results.log_sources(job, model)
            classify(job, model)

        return work
