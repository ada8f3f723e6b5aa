"""The algorithm that classifies a layer with a saved model."""

from typing import Any

from ...forms import parameters, rebinding, results, training
from ...forms.form import Form
from ...forms.parameters import TABLES
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm


class ApplyToFeatures(Algorithm):
    """Classifies a layer or a table with the rules of a saved model.

    For another date or place, choose the layers that stand in for those of training.

    <b>Classified</b> is a copy of the layer with the class (gr_class), the deciding rule (gr_rule),
    and the share of training rows on which that rule was right (gr_cf). gr_region says whether a
    certain rule decides (positive), a less certain one (boundary), or only the closest (partial).
    """

    key = "applytofeatures"
    title = "Apply a model to features"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the model, the layer and any new sources."""
        return [
            parameters.model_file(),
            parameters.features(
                "INPUT", "Layer to classify", TABLES, "Every feature gets a result."
            ),
            *rebinding.basic(),
            *rebinding.more(),
            *parameters.advanced(training.mask()),
            *results.layer_parameters(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of classifying the layer."""
        model = rebinding.read_model(form)
        new_sources = rebinding.read(form, model)
        classify = results.read_layer(form, layer=form.features("INPUT"), rebinding=new_sources)

        def work(job: Job) -> None:
            rebinding.log_sources(job, model)
            classify(job, model)

        return work
