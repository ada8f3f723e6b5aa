from typing import Any

from geo_rough.workflow.model.rebind import Rebinding

from ..forms import checking, results, training
from ..forms.form import Form
from .base import CLASSIFY, Algorithm, Work


class ClassifyRaster(Algorithm):
    """Learns IF-THEN rules from places whose class you know, and maps every cell with them.

    Pick the training layer, its class field and some rasters. You may add layers to measure
    distance to, or to overlay. They need not share a CRS or a grid.

    <b>Classes</b> is the map, on the first raster's grid. The log shows the attributes that
    mattered (the reduct) and the first rules.

    <b>Certainty</b> is the share of training cells on which the deciding rule was right.

    <b>Regions</b> show where the map is unsure. Positive: a certain rule decides. Boundary: the
    rule is less sure, or rules disagree. Partial: no rule matches, and the closest was used.

    <b>Report</b> says how good the map is, by testing on polygons that were held out.

    <b>Model</b> can be applied to another date or place.
    """

    key, title, section = "classifyraster", "Learn rules and classify a raster", CLASSIFY

    def definitions(self) -> list[Any]:
        return [
            *training.basic("cell"),
            *training.more("cell"),
            *training.learning(),
            *results.map_parameters(),
            *checking.report_parameters(),
            *results.model_parameters(optional=True),
        ]

    def plan(self, form: Form) -> Work:
        wanted = training.read(form, "cell")
        return checking.read_one_step(form, wanted, results.read_map(form, Rebinding()))
