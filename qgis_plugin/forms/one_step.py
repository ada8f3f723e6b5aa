"""The dialogs that learn, classify, save and report in one run."""

from typing import Any

from geo_rough.core.learn.settings import Settings
from geo_rough.workflow import Model, Result, Training, Validation, learn_and_map, tabulate

from ..job import Job, Work
from . import checking, learning, options, results, saving
from .destinations import FileDestination
from .form import Form


def report_and_model() -> list[Any]:
    """Return the parameters with which each of these dialogs ends."""
    return [*checking.validation(), *checking.outputs(), *saving.outputs(optional=True)]


def plan_map(form: Form, training: Training, **fields: Any) -> Work:
    """Return the work of learning and making a map, with any further fields of its request."""
    report = checking.read_report(form)
    # The dialog's grid is that of training, which the model remembers.
    classify = results.read_map(form, survey=report.is_wanted, grid=None, cell_size=None, **fields)
    return _plan(form, training, classify, report)


def plan_layer(form: Form, training: Training, layer: object) -> Work:
    """Return the work of learning and classifying a layer."""
    report = checking.read_report(form)
    classify = results.read_layer(form, layer=layer, survey=report.is_wanted)
    return _plan(form, training, classify, report)


def _plan(
    form: Form, training: Training, classify: results.Classifying, report: FileDestination
) -> Work:
    settings = options.read(form, Settings)
    validation = options.read(form, Validation)
    model_outputs = saving.ModelOutputs(form)

    def work(job: Job) -> None:
        def deliver(model: Model) -> Result:
            learning.log_model(job, model)
            result = classify(job, model)
            model_outputs.save(job, model)
            return result

        table = tabulate(job.backend, training, job.progress)
        outcome = learn_and_map(
            job.backend,
            table,
            settings,
            deliver,
            report=report.claim(job),
            validation=validation,
            warnings=job.warnings,
            progress=job.progress,
        )
        if outcome.assessment:
            checking.show(job, outcome.assessment)

    return work
