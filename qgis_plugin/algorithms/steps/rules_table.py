"""The algorithm that lists a model's rules as a table."""

from typing import Any

from geo_rough.present.listings import columns_of, rule_rows

from ...forms import learning, parameters, rebinding
from ...forms.destinations import LayerDestination
from ...forms.form import Form
from ...forms.parameters import TABLES
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm


class RulesTable(Algorithm):
    """Lists a model's rules as a table, in the order in which they are tried.

    <b>Rules</b> can be joined to a classified layer by id and gr_rule. support counts the training
    rows that a rule gets right. cf is that as a share of the rows that meet its conditions,
    coverage as a share of its class, and strength as a share of all rows. The inverse rule, from
    the class to the conditions, has cf and coverage swapped.
    """

    key = "rulestable"
    title = "Rules as a table"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the model and the table."""
        return [parameters.model_file(), parameters.layer_output("OUTPUT", "Rules", TABLES)]

    def plan(self, form: Form) -> Work:
        """Return the work of writing the table."""
        model = rebinding.read_model(form)
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            destination.write(job, None, columns_of(rule_rows(model.rules)))
            learning.log_model(job, model)
            rebinding.log_sources(job, model)

        return work
