from dataclasses import replace
from typing import Any

from geo_rough.workflow.model.rebind import Rebinding

from ..forms import attributes, checking, results, training
from ..forms import parameters as p
from ..forms.form import Form
from .base import PLANNING, Algorithm, Work


class Susceptibility(Algorithm):
    """Maps where events such as landslides are likely, from the places where they have happened.

    Choose the events, the study area under Advanced, and what the events may depend on. As many
    other cells are drawn at random, away from the events, to compare them with.

    <b>Zone</b> runs from very low to very high, and is cut from <b>Score</b>. The score ranks
    places; it is no probability.

    <b>Report</b> has the ROC curve on areas that were held out, and each zone's share of the events
    against its share of the area.
    """

    key, title, section = "susceptibility", "Susceptibility from events", PLANNING

    def definitions(self) -> list[Any]:
        return [
            p.features("TRAINING", "Events", p.SHAPES, "Points or polygons."),
            *attributes.basic(),
            *p.advanced(
                p.number(
                    "BACKGROUND",
                    "Background cells",
                    "By default as many as events.",
                    None,
                    (1, 10**7),
                ),
                p.number(
                    "EXCLUSION",
                    "Distance kept from events, in metres",
                    "By default three cells.",
                    None,
                    (0.0, 1e7),
                ),
            ),
            *training.more("cell", labelled=False),
            *training.learning(ordered=False),
            *results.map_parameters(any_class=False),
            *checking.report_parameters(),
            *results.model_parameters(optional=True),
        ]

    def plan(self, form: Form) -> Work:
        wanted = replace(
            training.read(form, "cell"),
            presence=True,
            background=form.number("BACKGROUND"),
            exclusion=form.number("EXCLUSION"),
        )
        return checking.read_one_step(form, wanted, results.read_map(form, Rebinding()))
