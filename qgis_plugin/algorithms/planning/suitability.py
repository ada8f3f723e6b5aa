"""The algorithm that rates every cell by rules of dominance."""

from typing import Any

from geo_rough.core.learn.settings import Settings
from geo_rough.errors import InputError

from ...forms import learning, one_step, options, results, training
from ...forms.form import Form
from ...job import Work
from ..base import PLANNING, Algorithm

_NOT_WITH_CRITERIA = ("ensemble", "method", "rules", "tolerance")


class Suitability(Algorithm):
    """Learns "at least" and "at most" rules from rated sites, and rates every cell with them.

    Give the classes from low to high, and name the criteria. A raster or a distance goes by its
    layer's name. A cell that is better on a criterion never gets a lower class.

    <b>Classes</b> is the rating. <b>Lower bound</b> and <b>Upper bound</b> are what the certain
    rules allow, and <b>Conflict</b> shows where they contradict each other.

    To rate features instead, use Learn rules and classify features, with criteria under Advanced.
    """

    key = "suitability"
    title = "Suitability from rated sites"
    section = PLANNING

    def definitions(self) -> list[Any]:
        """Return the parameters for the rated sites, the criteria and the outputs."""
        return [
            *training.basic("cell"),
            *learning.criteria(),
            *training.more("cell"),
            *learning.settings(but=_NOT_WITH_CRITERIA),
            *results.map_parameters(),
            *one_step.report_and_model(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of learning, rating and reporting."""
        if not options.read(form, Settings).criteria:
            raise InputError("name at least one criterion of which more is better, or worse")
        return one_step.plan_map(form, training.read(form, "cell"))
