"""The algorithm that writes the table that rules are learned from."""

from typing import Any

from geo_rough.names import counted, listing
from geo_rough.workflow import rows_to_write, table_job, table_layer

from ...forms import parameters, training
from ...forms.destinations import LayerDestination
from ...forms.form import Form
from ...job import Job, Work
from ..base import STEP_BY_STEP, Algorithm


class KnowledgeTable(Algorithm):
    """Builds the table that rules are learned from, so that you can look at it or use it elsewhere.

    <b>Knowledge table</b> has a row for each training feature, or a point for each cell under one.
    It has a field for each attribute, and the class last. Every rule's support and certainty can
    be recounted on it.
    """

    key = "knowledgetable"
    title = "Build a knowledge table"
    section = STEP_BY_STEP

    def definitions(self) -> list[Any]:
        """Return the parameters for the training data and the written table."""
        return [
            *training.basic(None),
            parameters.switch(
                "BINNED", "Write bins in place of values", "By entropy, or as under Advanced."
            ),
            *training.more(None),
            parameters.layer_output("OUTPUT", "Knowledge table"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of building the table and writing it."""
        request = training.read(form)
        discretized = form.switch("BINNED")
        destination = LayerDestination(form)

        def work(job: Job) -> None:
            table = table_job(job.backend, request, progress=job.progress)
            rows = rows_to_write(table, discretized=discretized)
            base, fields = table_layer(job.backend, rows, table)
            destination.write(job, base, fields, crs=rows.crs)
            job.log(f"{counted(len(rows), table.row_name)}: {listing(rows.attributes)}")

        return work
