from typing import Any

from geo_rough.errors import InputError
from geo_rough.present.listings import format_rules
from geo_rough.present.rule_style import GEOMETRIES
from geo_rough.workflow.output.staging import write_text

from ..forms import parameters as p
from ..forms import rebinding
from ..forms.destinations import FileDestination
from ..forms.form import Form
from ..job import Job
from .base import CHECK, Algorithm, Work

_FORMATS = {
    "TEXT": ("text", "Text to edit", "Text files (*.txt)"),
    "SQL": ("sql", "SQL", "SQL files (*.sql)"),
    "EXPRESSION": ("qgis", "QGIS expression", "Text files (*.txt)"),
    "STYLE": ("qml", "Style whose legend is the rules", "QGIS styles (*.qml)"),
}


class ExportRules(Algorithm):
    """Writes a model's rules so that they can be edited, or used without this plugin.

    <b>Text</b> has a rule to a line. Change, add or delete some, and then use Recount edited rules.

    <b>SQL</b>, the <b>expression</b> and the <b>style</b> work on a layer that has the attributes
    as fields, such as the output of Add spatial attributes. They give the class wherever a rule
    matches in full.
    """

    key, title, section = "exportrules", "Export rules", CHECK

    def definitions(self) -> list[Any]:
        return [
            p.model_file(),
            p.choice("GEOMETRY", "The style is for", GEOMETRIES[::-1], "The layer's geometry."),
            *(
                p.file_output(name, title, files, optional=True, made=name == "TEXT")
                for name, (_, title, files) in _FORMATS.items()
            ),
        ]

    def plan(self, form: Form) -> Work:
        rules, geometry = (
            rebinding.read_model(form).rules,
            form.choice("GEOMETRY", GEOMETRIES[::-1]),
        )
        files = {key: FileDestination(form, name) for name, (key, *_) in _FORMATS.items()}
        if not any(files.values()):
            raise InputError("choose at least one file to write")

        def work(job: Job) -> None:
            texts = {
                file: format_rules(rules, key, geometry) for key, file in files.items() if file
            }
            for file, text in texts.items():
                write_text(file.checked(job), text + "\n")

        return work
