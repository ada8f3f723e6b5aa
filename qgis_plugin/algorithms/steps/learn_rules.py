"""The algorithm that learns rules and saves them as a model."""

from typing import Any

from geo_rough.core.learn.settings import Settings
from geo_rough.workflow import fit_job

from ...forms import learning, options, saving, training
from ...forms.form import Form
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm


class LearnRules(Algorithm):
    """Learns IF-THEN rules from places whose class you know, and saves them as a model.

    Pick the training layer and its class field, and then what the class may depend on.

    <b>Model</b> holds the rules, and remembers which files they were learned from. Apply it here,
    with the geo-rough command, or from Python.

    The log shows the attributes that mattered (the reduct) and the main rules.
    """

    key = "learnrules"
    title = "Learn rules"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the training data, the learner and the model."""
        return [
            *training.basic(None),
            *training.more(None),
            *learning.settings_and_criteria(),
            *saving.outputs(),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of learning and saving."""
        request = training.read(form)
        settings = options.read(form, Settings)
        model_outputs = saving.ModelOutputs(form)

        def work(job: Job) -> None:
            path = model_outputs.file.claim(job)
            model = fit_job(job.backend, request, settings, path, job.progress)
            learning.log_model(job, model)
            model_outputs.finish(job, model)

        return work
