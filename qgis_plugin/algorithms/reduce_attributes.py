from dataclasses import asdict
from typing import Any

from qgis.core import QgsProcessingOutputString

from geo_rough.core.learn.importance import reduce_attributes
from geo_rough.names import listing
from geo_rough.present.listings import columns_of
from geo_rough.workflow.table.build import tabulate

from ..forms import parameters as p
from ..forms import training
from ..forms.destinations import LayerDestination
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class ReduceAttributes(Algorithm):
    """Finds a few attributes that tell the classes apart as well as all of them: a reduct.

    Quantities are first cut into a few bins, and attributes that tell nothing are set aside.

    <b>Attributes</b> has a row for each attribute. in_reduct says whether it is needed.
    significance is the share of rows whose class is no longer sure without it. information is
    how much of the class it explains alone, from 0 to 1.
    """

    key, title, section = "reduceattributes", "Reduce attributes", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [
            *training.basic(None),
            *training.more(None),
            p.layer_output("OUTPUT", "Attributes", p.TABLES),
            QgsProcessingOutputString("REDUCT", "The reduct's attributes, joined by semicolons"),
        ]

    def plan(self, form: Form) -> Work:
        wanted, destination = training.read(form), LayerDestination(form)

        def work(job: Job) -> None:
            rows = tabulate(job.backend, wanted, job.progress)
            found = reduce_attributes(
                rows.table, bins=rows.bins, weights=rows.weights, progress=job.progress
            )
            destination.write(job, None, columns_of([asdict(each) for each in found.worth]))
            job.results["REDUCT"] = ";".join(found.reduct)
            job.log(f"Reduct, of {len(found.worth)} attributes: {listing(found.reduct, 80)}")

        return work
