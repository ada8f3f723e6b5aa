from typing import Any

from geo_rough.core.binning.methods import discretize
from geo_rough.names import counted, listing
from geo_rough.workflow.table.build import tabulate
from geo_rough.workflow.table.write import table_layer

from ..forms import parameters as p
from ..forms import training
from ..forms.destinations import LayerDestination
from ..forms.form import Form
from ..job import Job
from .base import STEP_BY_STEP, Algorithm, Work


class KnowledgeTable(Algorithm):
    """Builds the table that rules are learned from, so that you can look at it or use it elsewhere.

    <b>Knowledge table</b> has a row for each training feature, or a point for each cell under one.
    It has a field for each attribute, and the class last. Every rule's support and certainty can
    be recounted on it.
    """

    key, title, section = "knowledgetable", "Build a knowledge table", STEP_BY_STEP

    def definitions(self) -> list[Any]:
        return [
            *training.basic(None),
            p.switch(
                "BINNED", "Write bins in place of values", "By entropy, or as under Advanced."
            ),
            *training.more(None),
            p.layer_output("OUTPUT", "Knowledge table"),
        ]

    def plan(self, form: Form) -> Work:
        wanted, binned = training.read(form), form.switch("BINNED")
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            tabulated = tabulate(job.backend, wanted, job.progress)
            table = discretize(tabulated.table, tabulated.bins) if binned else tabulated.table
            destination.write(job, *table_layer(job.backend, table, tabulated), crs=table.crs)
            job.log(f"{counted(len(table), tabulated.row_name)}: {listing(table.attributes)}")

        return work
