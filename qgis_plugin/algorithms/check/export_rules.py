"""The algorithm that writes a model's rules in other forms."""

from typing import Any, NamedTuple

from geo_rough.errors import InputError
from geo_rough.workflow import Export, rules_job, write_text

from ...forms import options, parameters, rebinding
from ...forms.destinations import FileDestination
from ...forms.form import Form
from ...job import Job, Work
from ..base import CHECK, Algorithm


class _File(NamedTuple):
    format: str
    title: str
    file_filter: str


_FILES = {
    "TEXT": _File("text", "Text to edit", "Text files (*.txt)"),
    "SQL": _File("sql", "SQL", "SQL files (*.sql)"),
    "EXPRESSION": _File("qgis", "QGIS expression", "Text files (*.txt)"),
    "STYLE": _File("qml", "Style whose legend is the rules", "QGIS styles (*.qml)"),
}


class ExportRules(Algorithm):
    """Writes a model's rules so that they can be edited, or used without this plugin.

    <b>Text</b> has a rule to a line. Change, add or delete some, and then use Recount edited rules.

    <b>SQL</b>, the <b>expression</b> and the <b>style</b> work on a layer that has the attributes
    as fields, such as the output of Add spatial attributes. They give the class wherever a rule
    matches in full.
    """

    key = "exportrules"
    title = "Export rules"
    section = CHECK

    def definitions(self) -> list[Any]:
        """Return the parameters for the model, and for a file in each format."""
        files = [
            parameters.file_output(
                name, file.title, file.file_filter, optional=True, by_default=name == "TEXT"
            )
            for name, file in _FILES.items()
        ]
        return [parameters.model_file(), options.parameter(Export, "geometry"), *files]

    def plan(self, form: Form) -> Work:
        """Return the work of writing each file that is asked for."""
        model = rebinding.read_model(form)
        requests = {}
        for name, file in _FILES.items():
            destination = FileDestination(form, name)
            if destination.is_wanted:
                requests[destination] = options.read(form, Export, format=file.format)
        if not requests:
            raise InputError("choose at least one file to write")

        def work(job: Job) -> None:
            # Some rules have no form as SQL or as a style, and then no file at all is written.
            texts = {
                destination: rules_job(job.backend, model, request)
                for destination, request in requests.items()
            }
            for destination, text in texts.items():
                if path := destination.claim(job):
                    write_text(path, text + "\n")

        return work
