from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from geo_rough.present.analysis_text import analysis_text, ordered_analysis_text, wang_bian_rows
from geo_rough.present.listings import columns_of
from geo_rough.workflow.analyze.ordered import OrderedAnalysis
from geo_rough.workflow.analyze.summary import Analysis, Questions, analyze
from geo_rough.workflow.option_text import number_from
from geo_rough.workflow.table.build import tabulate

from ..forms import parameters as p
from ..forms import theory, training
from ..forms.destinations import LayerDestination
from ..forms.form import Form
from ..job import Job
from .base import THEORY, Algorithm, Work

_BEST: dict[str, Any] = {
    "None": None,
    "Fewest attributes": "size",
    "Lowest total cost": "cost",
    "Fewest value combinations": "combinations",
    "Prior weight": "weight",
}
_TABLES = {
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

    key, title, section = "analyze", "Analyze a table", THEORY

    def definitions(self) -> list[Any]:
        return [
            *training.basic(None),
            theory.beta(),
            p.switch("ALL_REDUCTS", "List all reducts", "Otherwise only one is found."),
            p.choice("BEST", "Best reduct by", _BEST, "Costs and weights are under Advanced."),
            *training.more(None),
            *p.advanced(*training.criteria()),
            *p.advanced(p.grid("COSTS", "Costs", ["Attribute", "Cost"], "The default is 1.")),
            *(p.layer_output(k, t, p.TABLES, optional=k != "OUTPUT") for k, t in _TABLES.items()),
            QgsProcessingOutputNumber("DEPENDENCY", "Dependency"),
            QgsProcessingOutputString("BEST_REDUCT", "The best reduct, joined by semicolons"),
        ]

    def plan(self, form: Form) -> Work:
        wanted = training.read(form, needs_target=False)
        tables = {name: LayerDestination(form, name) for name in _TABLES}
        asked = Questions(
            form.number("BETA"),
            form.switch("ALL_REDUCTS"),
            form.choice("BEST", _BEST.values()),
            {name: number_from(cost, "a cost") for name, cost in form.rows("COSTS")},
            bool(tables["VALUE_REDUCTS"]),
            **training.read_criteria(form),
        )

        def work(job: Job) -> None:
            found = analyze(tabulate(job.backend, wanted, job.progress), asked, job.progress)
            records, text = _tables_of(found)
            records["REDUCTS"] = [
                {"size": len(r), "attributes": ", ".join(r)} for r in found.reducts
            ]
            for name, table in tables.items():
                if table and records.get(name):
                    table.write(job, None, columns_of(records[name]))
            job.results["DEPENDENCY"] = found.dependency
            job.results["BEST_REDUCT"] = ";".join(getattr(found, "best_reduct", None) or ())
            job.log_columns(text)

        return work


def _tables_of(found: Analysis | OrderedAnalysis) -> tuple[dict[str, list[dict[str, Any]]], str]:
    if isinstance(found, OrderedAnalysis):
        ordered = {"OUTPUT": found.unions, "VIOLATIONS": found.violations}
        return ordered, ordered_analysis_text(vars(found), _LOGGED_REDUCTS)
    records = {
        "OUTPUT": found.attributes,
        "CLASSES": found.classes,
        "CURVE": [{"from_beta": b, "dependency": g} for b, g in found.dependency_curve],
        "VALUE_REDUCTS": wang_bian_rows(found.wang_bian) if found.wang_bian else [],
    }
    return records, analysis_text(vars(found), _LOGGED_REDUCTS)
