from typing import Any

from geo_rough.errors import InputError
from geo_rough.workflow.model.rebind import Rebinding

from ..forms import checking, results, training
from ..forms.form import Form
from .base import PLANNING, Algorithm, Work


class Suitability(Algorithm):
    """Learns "at least" and "at most" rules from rated sites, and rates every cell with them.

    Give the classes from low to high, and name the criteria. A raster or a distance goes by its
    layer's name. A cell that is better on a criterion never gets a lower class.

    <b>Classes</b> is the rating. <b>Lower bound</b> and <b>Upper bound</b> are what the certain
    rules allow, and <b>Conflict</b> shows where they contradict each other.

    To rate features instead, use Learn rules and classify features, with criteria under Advanced.
    """

    key, title, section = "suitability", "Suitability from rated sites", PLANNING

    def definitions(self) -> list[Any]:
        return [
            *training.basic("cell"),
            *training.criteria(),
            *training.more("cell"),
            *training.learning(short=True, ordered=False),
            *results.map_parameters(),
            *checking.report_parameters(),
            *results.model_parameters(optional=True),
        ]

    def plan(self, form: Form) -> Work:
        if not any(training.read_criteria(form).values()):
            raise InputError("name at least one criterion of which more is better, or worse")
        wanted = training.read(form, "cell")
        return checking.read_one_step(form, wanted, results.read_map(form, Rebinding()))
