"""The algorithm that decides from incomplete facts."""

from typing import Any

from qgis.core import (
    QgsProcessingOutputBoolean,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
)

from geo_rough.core.column import spell
from geo_rough.present.analysis_text import answer_text
from geo_rough.workflow import Inference, facts_from, infer_job

from ...forms import options, parameters, rebinding
from ...forms.form import Form
from ...job import Job, Work
from ..base import THEORY, Algorithm


class Infer(Algorithm):
    """Decides from incomplete facts, and says what to measure next.

    Choose a model, or a text file of rules such as: IF road ≤ 100 AND soil = clay THEN town

    The <b>log</b> shows the decision and its rule, and which conditions were met, failed or
    unknown. The answer is uncertain where no rule matches in full.
    """

    key = "infer"
    title = "Infer from incomplete facts"
    section = THEORY

    def definitions(self) -> list[Any]:
        """Return the parameters for the rules, the facts and the search, and the answer's parts."""
        return [
            parameters.model_file(),
            parameters.text_line("FACTS", "Facts", "As in: road=80; soil=clay"),
            *parameters.advanced(*options.every(Inference)),
            QgsProcessingOutputString("DECISION", "Decision"),
            QgsProcessingOutputNumber("RULE", "Rule"),
            QgsProcessingOutputNumber("CF", "Certainty factor"),
            QgsProcessingOutputBoolean("UNCERTAIN", "Uncertain"),
        ]

    def plan(self, form: Form) -> Work:
        """Return the work of finding the answer."""
        model = rebinding.read_model(form)
        line = form.text("FACTS") or ""
        facts = facts_from(fact for fact in line.split(";") if fact.strip())
        request = options.read(form, Inference)

        def work(job: Job) -> None:
            answer = infer_job(model, facts, request)
            job.results["DECISION"] = None if answer.decision is None else spell(answer.decision)
            job.results["RULE"] = None if answer.rule is None else answer.rule.id
            job.results["CF"] = answer.cf
            job.results["UNCERTAIN"] = answer.uncertain
            job.log(answer_text(answer, model.rules))

        return work
