"""analyze, approximate and infer."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

from ..adapters.backend import GeoBackend
from ..core.column import Category
from ..core.predict import infer as inference
from ..core.predict.infer import Facts
from ..core.rules.rule import RuleSet
from ..options import request_from
from ..present.analysis_text import answer_data, answer_text
from ..present.summaries import printable
from ..progress import SILENT, Progress
from ..workflow.analyze.maps import ApproximationResult, approximate_layer, write_approximations
from ..workflow.analyze.ordered import OrderedAnalysis
from ..workflow.analyze.summary import Analysis, Questions
from ..workflow.analyze.summary import analyze as analyze_table
from ..workflow.model.model import Model
from ..workflow.table.build import tabulate
from .arguments import Attributes, TableOptions, Target, training_of
from .facades import dressed, with_fields
from .jobs import load


def analyze(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    beta: float = 0.0,
    all_reducts: bool = False,
    best: str | None = None,
    costs: Mapping[str, float] | None = None,
    wang_bian: bool = False,
    gain: Sequence[str] = (),
    cost: Sequence[str] = (),
    progress: Progress = SILENT,
    **options: Unpack[TableOptions],
) -> Analysis | OrderedAnalysis:
    """Dependency, core, reducts and each class's approximations. Quantities are cut into bins."""
    asked = request_from(Questions, locals())
    wanted = training_of(training, target, attributes, options, needs_target=False)
    with GeoBackend() as backend:
        return analyze_table(tabulate(backend, wanted, progress), asked, progress)


def approximate(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    label: Category | None = None,
    beta: float = 0.0,
    output: str | os.PathLike[str] | None = None,
    progress: Progress = SILENT,
    **options: Unpack[TableOptions],
) -> Any:
    """Each feature's or cell's region and rough membership, for one class or for all.

    It gives the paths written, or with no `output` the layer as a (Geo)DataFrame.
    """
    with GeoBackend() as backend:
        tabulated = tabulate(backend, training_of(training, target, attributes, options), progress)
        found = ApproximationResult(tabulated, label, beta)
        if output is not None:
            return write_approximations(backend, tabulated, found, output, progress)
        done = approximate_layer(backend, tabulated, found, None, progress)
        return with_fields(training, done.layer, done.fields)


@dataclass(frozen=True, repr=False)
class Answer(inference.Answer):
    rules: RuleSet = field(kw_only=True)

    def __repr__(self) -> str:
        return printable(answer_text(self, self.rules))

    def to_dict(self) -> dict[str, Any]:
        return answer_data(self, self.rules)


class Reasoner(inference.Reasoner):
    """Answers many sets of facts from one rule base: a model, its rules, or the path of either."""

    def __init__(
        self,
        rules: Model | RuleSet | str | os.PathLike[str],
        search: str = "exact",
        linkage: str = "complete",
        *,
        mended: bool = True,
    ) -> None:
        given = rules if isinstance(rules, Model | RuleSet) else load(rules)
        if isinstance(given, Model):
            super().__init__(given.rules, search, linkage, mended=mended, others=given.names)
        else:
            super().__init__(given, search, linkage, mended=mended)

    def __call__(self, facts: Facts, coverage: str | float = "hybrid") -> Answer:
        return dressed(Answer, super().__call__(facts, coverage), rules=self.rules)


def infer(
    rules: Model | RuleSet | str | os.PathLike[str],
    facts: Facts,
    *,
    search: str = "exact",
    linkage: str = "complete",
    coverage: str | float = "hybrid",
) -> Answer:
    """The decision that some facts lead to, and what to measure next.

    >>> from geo_rough import Rules
    >>> infer(Rules.parse("IF soil = peat AND slope < 2 THEN marsh"), {"soil": "peat"})
    Decision:   marsh (uncertain: no rule matches in full)
    Rule:       1. IF soil = peat AND slope < 2 THEN marsh (CF 1.00)
    Met:        soil = peat
    Unknown:    slope < 2
    Measure:    slope
    """
    return Reasoner(rules, search, linkage)(facts, coverage)
