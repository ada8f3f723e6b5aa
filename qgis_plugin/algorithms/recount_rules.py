from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterFile

from geo_rough.paths import FileReference
from geo_rough.workflow.model.recount import recount
from geo_rough.workflow.model.rule_files import sentences_in

from ..forms import parameters as p
from ..forms import rebinding, results
from ..forms.form import Form
from ..job import Job
from .base import CHECK, Algorithm, Work


class RecountRules(Algorithm):
    """Makes a model of rules that you have edited.

    Write a model's rules with Export rules, change them in a text editor, and choose that file
    here. Rules are tried from the top.

    <b>Edited model</b> has your rules, with support and certainty counted on the training data.
    """

    key, title, section = "recountrules", "Recount edited rules", CHECK

    def definitions(self) -> list[Any]:
        text = QgsProcessingParameterFile("TEXT", "Edited rules", fileFilter="Text files (*.txt)")
        return [
            p.model_file(),
            p.explained(text, "A rule to a line, as in: IF road <= 100 THEN town"),
            p.features(
                "TRAINING", "Training layer", p.TABLES, "By default the model's own.", optional=True
            ),
            *p.advanced(*rebinding.basic()),
            p.file_output("OUTPUT", "Edited model", "Model (*.json)"),
            p.layer_output("RULES", "Rules", p.TABLES, optional=True),
        ]

    def plan(self, form: Form) -> Work:
        model, path = rebinding.read_model(form), Path(form.read("File", "TEXT"))
        form.known.files.append(FileReference(path, {}))
        layer, sources = form.features("TRAINING"), rebinding.read(form, model)
        save = results.read_saving(form, "OUTPUT")

        def work(job: Job) -> None:
            edited = recount(
                job.backend, model, sentences_in(path), layer, (), sources, job.progress
            )
            results.log_model(job, edited)
            save(job, edited)

        return work
