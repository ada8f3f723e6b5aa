from typing import Any, get_args

from qgis.core import (
    QgsProcessingOutputBoolean,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
)

from geo_rough.core.column import spell
from geo_rough.core.predict.infer import Reasoner
from geo_rough.core.predict.rule_tree import COVERAGES, Linkage
from geo_rough.present.analysis_text import answer_text
from geo_rough.workflow.option_text import facts_from

from ..forms import parameters as p
from ..forms import rebinding
from ..forms.form import Form
from ..job import Job
from .base import THEORY, Algorithm, Work

_SEARCHES = {"Every rule": "exact", "A tree (AHC)": "ahc", "A forest (mAHC)": "mahc"}


class Infer(Algorithm):
    """Decides from incomplete facts, and says what to measure next.

    Choose a model, or a text file of rules such as: IF road ≤ 100 AND soil = clay THEN town

    The <b>log</b> shows the decision and its rule, and which conditions were met, failed or
    unknown. The answer is uncertain where no rule matches in full.
    """

    key, title, section = "infer", "Infer from incomplete facts", THEORY

    def definitions(self) -> list[Any]:
        return [
            p.model_file(),
            p.text_line("FACTS", "Facts", "As in: road=80; soil=clay"),
            *p.advanced(
                p.choice("SEARCH", "Search", _SEARCHES, "A tree may miss the closest rule."),
                p.choice("LINKAGE", "Linkage", get_args(Linkage), "How the tree is clustered."),
                p.choice("COVERAGE", "Coverage", COVERAGES, "What makes a path promising."),
            ),
            QgsProcessingOutputString("DECISION", "Decision"),
            QgsProcessingOutputNumber("RULE", "Rule"),
            QgsProcessingOutputNumber("CF", "Certainty factor"),
            QgsProcessingOutputBoolean("UNCERTAIN", "Uncertain"),
        ]

    def plan(self, form: Form) -> Work:
        model = rebinding.read_model(form)
        facts = facts_from(filter(str.strip, (form.text("FACTS") or "").split(";")))
        search = (
            form.choice("SEARCH", _SEARCHES.values()),
            form.choice("LINKAGE", get_args(Linkage)),
        )
        coverage = form.choice("COVERAGE", COVERAGES)

        def work(job: Job) -> None:
            answer = Reasoner(model.rules, *search, others=model.names)(facts, coverage)
            job.results["DECISION"] = None if answer.decision is None else spell(answer.decision)
            job.results["RULE"] = answer.rule and answer.rule.id
            job.results |= {"CF": answer.cf, "UNCERTAIN": answer.uncertain}
            job.log(answer_text(answer, model.rules))

        return work
