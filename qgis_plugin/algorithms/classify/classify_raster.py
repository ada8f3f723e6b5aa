"""The algorithm that learns rules and makes a map, in one step."""

from typing import Any

from ...forms import learning, one_step, results, training
from ...forms.form import Form
from ...job import Work
from ..base import CLASSIFY, Algorithm


class ClassifyRaster(Algorithm):
    """Learns IF-THEN rules from places whose class you know, and maps every cell with them.

    Pick the training layer, its class field and some rasters. You may add layers to measure
    distance to, or to overlay. They need not share a CRS or a grid.

    <b>Classes</b> is the map, on the first raster's grid. The log shows the attributes that
    mattered (the reduct) and the main rules.

    <b>Certainty</b> is the share of training cells on which the deciding rule was right.

    <b>Regions</b> show where the map is unsure. Positive: a certain rule decides. Boundary: the
    rule is less sure, or rules disagree. Partial: no rule matches, and the closest was used.

    <b>Report</b> says how good the map is, by testing on polygons that were held out.

    <b>Model</b> can be applied to another date or place.
    """

    key = "classifyraster"
    title = "Learn rules and classify a raster"
    section = CLASSIFY

    def definitions(self) -> list[Any]:
        """Return the parameters for the training data, the learner and the outputs."""
        return [
            *training.basic("cell"),
            *training.more("cell"),
            *learning.settings_and_criteria(),
            *results.map_parameters(),
            *one_step.report_and_model(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of learning, mapping and reporting."""
        return one_step.plan_map(form, training.read(form, "cell"))
