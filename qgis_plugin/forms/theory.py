"""What the two maps of approximations share."""

from collections.abc import Callable
from typing import Any

from geo_rough.workflow import (
    ApproximationMap,
    GranuleRegions,
    Per,
    Questions,
    TrainingTable,
    tabulate,
)

from ..job import Job
from . import options, training
from .form import Form

Approximating = Callable[[Job], tuple[TrainingTable, GranuleRegions]]
"""A step of a job that builds the knowledge table, and finds the region of each granule."""


def approximation_parameters(per: Per) -> list[Any]:
    """Return the parameters for the table, and for the class whose approximations are mapped."""
    return [
        *training.basic(per),
        *options.every(ApproximationMap),
        options.parameter(Questions, "beta"),
        *training.more(per),
    ]


def read_approximation(form: Form, per: Per) -> Approximating:
    """Return the step that approximates. Unlike `analyze_job`, it searches for no reducts."""
    request = training.read(form, per)
    label = options.read(form, ApproximationMap).label
    beta = options.read(form, Questions).beta

    def approximate(job: Job) -> tuple[TrainingTable, GranuleRegions]:
        table = tabulate(job.backend, request, job.progress)
        return table, GranuleRegions(table, label, beta)

    return approximate
