"""What the rough-set analyses share."""

from collections.abc import Callable
from typing import Any

from geo_rough.workflow.analyze.maps import ApproximationResult
from geo_rough.workflow.table.build import TrainingTable, tabulate
from geo_rough.workflow.table.request import Per

from ..job import Job
from . import parameters as p
from . import training
from .form import Form


def beta() -> Any:
    return p.number(
        "BETA",
        "Admissible error (β)",
        "0 is Pawlak's model. Above 0, rows count as sure where this share at most disagrees.",
        0.0,
        (0.0, 0.5),
    )


def approximation_parameters(per: Per) -> list[Any]:
    label = p.text_line("CLASS", "One class", "Leave it empty to map all the classes at once.")
    return [*training.basic(per), label, beta(), *training.more(per)]


def read_approximation(
    form: Form, per: Per
) -> Callable[[Job], tuple[TrainingTable, ApproximationResult]]:
    wanted, label, error = training.read(form, per), form.text("CLASS"), form.number("BETA")

    def approximate(job: Job) -> tuple[TrainingTable, ApproximationResult]:
        tabulated = tabulate(job.backend, wanted, job.progress)
        return tabulated, ApproximationResult(tabulated, label, error)

    return approximate
