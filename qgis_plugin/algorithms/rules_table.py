from typing import Any

from geo_rough.present.listings import columns_of, rule_rows

from ..forms import parameters as p
from ..forms import rebinding, results
from ..forms.destinations import LayerDestination
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class RulesTable(Algorithm):
    """Lists a model's rules as a table, in the order in which they are tried.

    <b>Rules</b> can be joined to a classified layer by id and gr_rule. support counts the training
    rows that a rule gets right. cf is that as a share of the rows that meet its conditions,
    coverage as a share of its class, and strength as a share of all rows. The inverse rule, from
    the class to the conditions, has cf and coverage swapped.
    """

    key, title, section = "rulestable", "Rules as a table", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [p.model_file(), p.layer_output("OUTPUT", "Rules", p.TABLES)]

    def plan(self, form: Form) -> Work:
        model, destination = rebinding.read_model(form), LayerDestination(form)

        def work(job: Job) -> None:
            destination.write(job, None, columns_of(rule_rows(model.rules)))
            results.log_model(job, model)
            results.log_sources(job, model)

        return work
