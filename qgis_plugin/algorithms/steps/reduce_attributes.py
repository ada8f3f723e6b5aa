"""The algorithm that finds a reduct, and what each attribute adds."""

from dataclasses import asdict
from typing import Any

from qgis.core import QgsProcessingOutputString

from geo_rough.core.learn.settings import Settings
from geo_rough.names import listing
from geo_rough.present.listings import columns_of
from geo_rough.workflow import reduce_job

from ...forms import options, parameters, training
from ...forms.destinations import LayerDestination
from ...forms.form import Form
from ...forms.parameters import TABLES
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm

_LOGGED_ATTRIBUTES = 80


class ReduceAttributes(Algorithm):
    """Finds a few attributes that tell the classes apart as well as all of them: a reduct.

    It is the fewest that do about as well as any on held-out rows, as when rules are learned.

    <b>Attributes</b> has a row for each attribute. in_reduct says whether it is needed.
    significance is the share of rows whose class is no longer sure without it. information is
    how much of the class it explains alone, from 0 to 1. folds is how many folds chose it, and
    reason is why it was dropped.
    """

    key = "reduceattributes"
    title = "Reduce attributes"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the training data and the table of attributes."""
        return [
            *training.basic(None),
            *options.some(Settings, "tolerance"),
            *training.more(None),
            parameters.layer_output("OUTPUT", "Attributes", TABLES),
            QgsProcessingOutputString("REDUCT", "The reduct's attributes, joined by semicolons"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of finding the reduct and writing the table."""
        request = training.read(form)
        settings = options.read(form, Settings)
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            reduction = reduce_job(job.backend, request, settings, job.progress)
            records = [asdict(worth) for worth in reduction.worth]
            destination.write(job, None, columns_of(records))
            job.results["REDUCT"] = ";".join(reduction.reduct)
            names = listing(reduction.reduct, _LOGGED_ATTRIBUTES)
            job.log(f"Reduct, of {len(records)} attributes: {names}")

        return work
