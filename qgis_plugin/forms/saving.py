"""The outputs of a new model: its file, and its rules as a table."""

from typing import Any

from geo_rough.errors import note
from geo_rough.names import listing
from geo_rough.paths import files_in
from geo_rough.present.listings import columns_of, rule_rows
from geo_rough.workflow import Model, save_model

from ..job import Job
from . import parameters
from .destinations import FileDestination, LayerDestination
from .form import Form


def outputs(name: str = "MODEL", title: str = "Model", *, optional: bool = False) -> list[Any]:
    """Return the parameters for a model's file and for the table of its rules."""
    return [
        parameters.file_output(name, title, "Model (*.json)", optional=optional),
        parameters.layer_output("RULES", "Rules", parameters.TABLES, optional=True),
    ]


class ModelOutputs:
    """Where a dialog that has `outputs(name)` puts its model.

    Attributes
    ----------
    file : FileDestination
        The model's file, for a job that saves it by itself.
    """

    def __init__(self, form: Form, name: str = "MODEL") -> None:
        self.file = FileDestination(form, name, (".json",))
        self._rules = LayerDestination(form, "RULES")

    def save(self, job: Job, model: Model) -> None:
        """Write both outputs."""
        self.finish(job, model)
        if path := self.file.claim(job):
            save_model(model, path)

    def finish(self, job: Job, model: Model) -> None:
        """Write the table of rules, and say which layers the model's file cannot point to."""
        if self._rules.is_wanted:
            self._rules.write(job, None, columns_of(rule_rows(model.rules)))
        forgotten = [
            repr(name) for name, source in model.sources.items() if not files_in(source.reference)
        ]
        if forgotten and self.file.is_wanted:
            note(
                f"the model cannot remember {listing(forgotten)}, which is not simply a file; "
                "choose that layer again when you apply the model"
            )
