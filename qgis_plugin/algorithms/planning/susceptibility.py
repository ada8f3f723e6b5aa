"""The algorithm that maps where events are likely."""

from typing import Any

from geo_rough.workflow import EVENT_CLASS, Training

from ...forms import attributes, learning, one_step, options, parameters, results, training
from ...forms.form import Form
from ...forms.parameters import SHAPES
from ...job import Work
from ..base import PLANNING, Algorithm


class Susceptibility(Algorithm):
    """Maps where events such as landslides are likely, from the places where they have happened.

    Choose the events, the study area under Advanced, and what the events may depend on. As many
    other cells are drawn at random, away from the events, to compare them with.

    <b>Zone</b> runs from very low to very high, and is cut from <b>Score</b>. The score ranks
    places; it is no probability.

    <b>Report</b> has the ROC curve on areas that were held out, and each zone's share of the events
    against its share of the area.
    """

    key = "susceptibility"
    title = "Susceptibility from events"
    section = PLANNING

    def definitions(self) -> list[Any]:
        """Return the parameters for the events, the background and the outputs."""
        return [
            parameters.features("TRAINING", "Events", SHAPES, "Points or polygons."),
            *attributes.basic(),
            *parameters.advanced(*options.some(Training, "background", "exclusion")),
            *training.more_without_class_field(),
            *learning.settings(),
            *results.map_parameters(but=("score",)),
            *one_step.report_and_model(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of learning, scoring the events' class and reporting."""
        events = form.features("TRAINING")
        request = training.read_cells(form, events, attributes.Measures(form), presence=True)
        return one_step.plan_map(form, request, score=EVENT_CLASS)
