"""The algorithm that computes the measures of rough-set theory."""

from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from geo_rough.present.analysis_text import analysis_text, ordered_analysis_text, wang_bian_rows
from geo_rough.present.listings import columns_of
from geo_rough.workflow import Analysis, OrderedAnalysis, Questions, analyze_job

from ...forms import learning, options, parameters, training
from ...forms.destinations import LayerDestination
from ...forms.form import Form
from ...forms.parameters import TABLES
from ...job import Job, Work
from ..base import THEORY, Algorithm

_TABLE_TITLES = {
    "OUTPUT": "Attributes",
    "CLASSES": "Classes",
    "REDUCTS": "Reducts",
    "CURVE": "Dependency over β",
    "VALUE_REDUCTS": "Wang and Bian's value reducts",
    "VIOLATIONS": "Rows that break dominance",
}
_LOGGED_REDUCTS = 30


class Analyze(Algorithm):
    """Computes the measures of rough-set theory: dependency, core, reducts and approximations.

    With no class field, reducts keep the partition itself. Quantities are cut into bins first.
    Listing all reducts can take long; it ends with the whole list, or with an error.

    <b>Attributes</b> has each one's significance. <b>Classes</b> has the sizes of each class's
    regions, its accuracy, its kind of set and its discernibility threshold. The log shows both.

    With criteria, under Advanced, the analysis is by dominance, and the first table has the unions
    of classes.
    """

    key = "analyze"
    title = "Analyze a table"
    section = THEORY

    def definitions(self) -> list[Any]:
        """Return the parameters for the table and the questions, and an output for each answer."""
        costs = options.parameter(Questions, "costs", headers=["Attribute", "Cost"])
        tables = [
            parameters.layer_output(name, title, TABLES, optional=name != "OUTPUT")
            for name, title in _TABLE_TITLES.items()
        ]
        return [
            *training.basic(None),
            *options.some(Questions, "beta", "all_reducts", "best"),
            *training.more(None),
            *parameters.advanced(*learning.criteria(), costs),
            *tables,
            QgsProcessingOutputNumber("DEPENDENCY", "Dependency"),
            QgsProcessingOutputString("BEST_REDUCT", "The best reduct, joined by semicolons"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of analyzing the table and writing the answers."""
        request = training.read(form, needs_target=False)
        destinations = {name: LayerDestination(form, name) for name in _TABLE_TITLES}
        questions = options.read(form, Questions, wang_bian=destinations["VALUE_REDUCTS"].is_wanted)

        def work(job: Job) -> None:
            analysis, _ = analyze_job(job.backend, request, questions, progress=job.progress)
            tables = _tables_of(analysis)
            for name, destination in destinations.items():
                if destination.is_wanted and tables.get(name):
                    destination.write(job, None, columns_of(tables[name]))
            job.results["DEPENDENCY"] = analysis.dependency
            if isinstance(analysis, OrderedAnalysis):
                job.results["BEST_REDUCT"] = ""
                job.log_columns(ordered_analysis_text(vars(analysis), _LOGGED_REDUCTS))
            else:
                job.results["BEST_REDUCT"] = ";".join(analysis.best_reduct or ())
                job.log_columns(analysis_text(vars(analysis), _LOGGED_REDUCTS))

        return work


def _tables_of(analysis: Analysis | OrderedAnalysis) -> dict[str, list[dict[str, Any]]]:
    """Return the rows of each table that an analysis has, by the name of its output."""
    reducts = [
        {"size": len(reduct), "attributes": ", ".join(reduct)} for reduct in analysis.reducts
    ]
    if isinstance(analysis, OrderedAnalysis):
        return {"OUTPUT": analysis.unions, "REDUCTS": reducts, "VIOLATIONS": analysis.violations}
    curve = [
        {"from_beta": beta, "dependency": dependency}
        for beta, dependency in analysis.dependency_curve
    ]
    return {
        "OUTPUT": analysis.attributes,
        "CLASSES": analysis.classes,
        "REDUCTS": reducts,
        "CURVE": curve,
        "VALUE_REDUCTS": wang_bian_rows(analysis.wang_bian) if analysis.wang_bian else [],
    }
