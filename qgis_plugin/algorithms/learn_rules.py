from typing import Any

from geo_rough.workflow.model.fit import fit
from geo_rough.workflow.table.build import tabulate

from ..forms import results, training
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class LearnRules(Algorithm):
    """Learns IF-THEN rules from places whose class you know, and saves them as a model.

    Pick the training layer and its class field, and then what the class may depend on.

    <b>Model</b> holds the rules, and remembers which files they were learned from. Apply it here,
    with the geo-rough command, or from Python.

    The log shows the attributes that mattered (the reduct) and the first rules.
    """

    key, title, section = "learnrules", "Learn rules", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [
            *training.basic(None),
            *training.more(None),
            *training.learning(),
            *results.model_parameters(optional=False),
        ]

    def plan(self, form: Form) -> Work:
        wanted, settings = training.read(form), training.read_settings(form)
        save = results.read_saving(form)

        def work(job: Job) -> None:
            model = fit(tabulate(job.backend, wanted, job.progress), settings, job.progress)
            results.log_model(job, model)
            save(job, model)

        return work
