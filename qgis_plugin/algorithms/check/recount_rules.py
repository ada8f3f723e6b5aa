"""The algorithm that makes a model of edited rules."""

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterFile

from geo_rough.paths import FileReference
from geo_rough.workflow import Recounting, recount_job, sentences_in

from ...forms import learning, parameters, rebinding, saving
from ...forms.form import Form
from ...forms.parameters import TABLES
from ...job import Job, Work
from ..base import CHECK, Algorithm


class RecountRules(Algorithm):
    """Makes a model of rules that you have edited.

    Write a model's rules with Export rules, change them in a text editor, and choose that file
    here. Rules are tried from the top.

    <b>Edited model</b> has your rules, with support and certainty counted on the training data.
    """

    key = "recountrules"
    title = "Recount edited rules"
    section = CHECK

    def definitions(self) -> list[Any]:
        """Return the parameters for the model, the edited rules and the data to count them on."""
        text = QgsProcessingParameterFile("TEXT", "Edited rules", fileFilter="Text files (*.txt)")
        return [
            parameters.model_file(),
            parameters.with_help(text, "A rule to a line, as in: IF road <= 100 THEN town"),
            parameters.features(
                "TRAINING", "Training layer", TABLES, "By default the model's own.", optional=True
            ),
            *parameters.advanced(*rebinding.basic()),
            *saving.outputs("OUTPUT", "Edited model"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of recounting and saving."""
        model = rebinding.read_model(form)
        rules_file = Path(form.read("File", "TEXT"))
        form.known.files.append(FileReference(rules_file, {}))
        layer = form.features("TRAINING")
        new_sources = rebinding.read(form, model, has_more=False)
        model_outputs = saving.ModelOutputs(form, "OUTPUT")

        def work(job: Job) -> None:
            request = Recounting(sentences_in(rules_file), layer, rebinding=new_sources)
            path = model_outputs.file.claim(job)
            edited = recount_job(job.backend, model, request, path, job.progress)
            learning.log_model(job, edited)
            model_outputs.finish(job, edited)

        return work
