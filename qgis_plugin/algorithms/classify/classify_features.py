"""The algorithm that learns rules and classifies a layer, in one step."""

from typing import Any

from ...forms import learning, one_step, parameters, results, training
from ...forms.form import Form
from ...forms.parameters import TABLES
from ...job import Work
from ..base import CLASSIFY, Algorithm


class ClassifyFeatures(Algorithm):
    """Learns IF-THEN rules from features whose class you know, and classifies a layer with them.

    Pick the training layer and its class field. Then choose what the class may depend on: fields,
    rasters, layers to measure distance to, or to overlay. They need not share a CRS.

    <b>Classified</b> is a copy of the layer with the class (gr_class), the deciding rule (gr_rule),
    and the share of training features on which that rule was right (gr_cf).

    Its field gr_region shows where the result is unsure. Positive: a certain rule decides.
    Boundary: the rule is less sure, or rules disagree. Partial: no rule matches, and the closest
    was used. Tick a group in the layer's legend to see either.

    The log shows the attributes that mattered (the reduct) and the main rules. <b>Report</b>
    says how good the result is, by testing on areas that were held out.
    """

    key = "classifyfeatures"
    title = "Learn rules and classify features"
    section = CLASSIFY

    def definitions(self) -> list[Any]:
        """Return the parameters for the training data, the learner and the outputs."""
        return [
            *training.basic("feature"),
            parameters.features(
                "INPUT",
                "Layer to classify, if not the training layer",
                TABLES,
                "By default the whole training layer, with its features that have no class yet.",
                optional=True,
            ),
            *training.more("feature"),
            *learning.settings_and_criteria(),
            *results.layer_parameters(),
            *one_step.report_and_model(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of learning, classifying and reporting."""
        request = training.read(form, "feature")
        layer = form.features("INPUT") or form.known.layer(form.layer_behind("TRAINING"))
        return one_step.plan_layer(form, request, layer)
