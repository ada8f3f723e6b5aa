from typing import Any

from geo_rough.workflow.model.rebind import Rebinding

from ..forms import checking, results, training
from ..forms import parameters as p
from ..forms.form import Form
from .base import CLASSIFY, Algorithm, Work


class ClassifyFeatures(Algorithm):
    """Learns IF-THEN rules from features whose class you know, and classifies a layer with them.

    Pick the training layer and its class field. Then choose what the class may depend on: fields,
    rasters, layers to measure distance to, or to overlay. They need not share a CRS.

    <b>Classified</b> is a copy of the layer with the class (gr_class), the deciding rule (gr_rule),
    and the share of training features on which that rule was right (gr_cf).

    Its field gr_region shows where the result is unsure. Positive: a certain rule decides.
    Boundary: the rule is less sure, or rules disagree. Partial: no rule matches, and the closest
    was used. Tick a group in the layer's legend to see either.

    The log shows the attributes that mattered (the reduct) and the first rules. <b>Report</b>
    says how good the result is, by testing on areas that were held out.
    """

    key, title, section = "classifyfeatures", "Learn rules and classify features", CLASSIFY

    def definitions(self) -> list[Any]:
        layer = p.features(
            "INPUT",
            "Layer to classify, if not the training layer",
            p.TABLES,
            "By default the whole training layer, with its features that have no class yet.",
            optional=True,
        )
        return [
            *training.basic("feature"),
            layer,
            *training.more("feature"),
            *training.learning(),
            *results.layer_parameters(),
            *checking.report_parameters(),
            *results.model_parameters(optional=True),
        ]

    def plan(self, form: Form) -> Work:
        wanted = training.read(form, "feature")
        layer = form.features("INPUT") or form.known.layer(form.layer_behind("TRAINING"))
        return checking.read_one_step(form, wanted, results.read_layer(form, Rebinding(), layer))
