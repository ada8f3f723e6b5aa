"""The functions of rough-set theory: analyze, approximate and infer."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ..adapters.backend import GeoBackend
from ..core.column import Category
from ..core.predict.infer import Facts, Search
from ..core.predict.infer import Reasoner as EngineReasoner
from ..core.predict.rule_tree import Linkage
from ..errors import InputError
from ..names import counted, listing
from ..options import request_from
from ..progress import SILENT, Progress
from ..spelling import option_name
from ..workflow import (
    SAMPLE,
    Analysis,
    ApproximationMap,
    GranuleRegions,
    Inference,
    OrderedAnalysis,
    Per,
    Questions,
    Training,
    analyze_job,
    approximate_layer,
    infer_job,
    reopened,
    table_of,
    write_approximations,
)
from .arguments import Attributes, Criteria, Cuts, FilePath, ModelOrPath, Target, model_in
from .docstrings import with_shared_parameters
from .facades import Answer, as_facade
from .frames import layer_as_frame, with_results
from .knowledge_table import KnowledgeTable
from .reuse import for_job, table_or_request, with_own_orders


@with_shared_parameters(Questions, Training)
def analyze(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    beta: float = 0.0,
    tolerance: float = 0.0,
    all_reducts: bool = False,
    best: Literal["size", "cost", "combinations", "weight"] | None = None,
    costs: Mapping[str, float] | None = None,
    wang_bian: bool = False,
    all_cells: bool = False,
    gain: Criteria = (),
    cost: Criteria = (),
    names: str | None = None,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    breaks: Mapping[str, Cuts] | None = None,
    weights: Mapping[str, float] | None = None,
    sources: Mapping[str, object] | None = None,
    per: Per | None = None,
    mask: object = None,
    grid: object = None,
    cell_size: float | None = None,
    sample: int = SAMPLE,
    order: Sequence[Category] = (),
    presence: bool = False,
    background: int | None = None,
    exclusion: float | None = None,
    progress: Progress = SILENT,
) -> Analysis | OrderedAnalysis:
    """Find the dependency, the core, the reducts and each class's approximations.

    Quantities are cut into bins first. With no target, reducts keep the partition itself. With
    `gain` or `cost` the classes are ordered, and the analysis is by dominance.

    Parameters
    ----------
    {training}
    {target}
    {attributes}
    {options}
    {progress}

    Returns
    -------
    Analysis or OrderedAnalysis
        The second with criteria. Either prints as a short account.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame(
    ...     {
    ...         "soil": ["clay", "clay", "sand", "peat"],
    ...         "aspect": ["north", "north", "south", "north"],
    ...         "cover": ["wood", "marsh", "wood", "marsh"],
    ...     }
    ... )
    >>> analysis = gr.analyze(plots, "cover", all_reducts=True)
    >>> analysis.dependency, analysis.reducts
    (0.5, [['soil']])
    """
    arguments = locals()
    questions = request_from(Questions, arguments)
    if questions.all_cells and isinstance(training, KnowledgeTable):
        raise InputError(
            f"{option_name('all_cells')} counts a label raster, and a table has its rows already; "
            "make the table with gr.granule_counts"
        )
    with GeoBackend() as backend:
        rows = table_or_request(backend, arguments, training, needs_target=False)
        questions = with_own_orders(questions, rows)
        analysis, _ = analyze_job(
            backend, for_job(backend, rows, reopened), questions, progress=progress
        )
    return analysis


@with_shared_parameters(ApproximationMap, Questions, Training)
def approximate(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    label: Category | None = None,
    beta: float = 0.0,
    output: FilePath | None = None,
    names: str | None = None,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    breaks: Mapping[str, Cuts] | None = None,
    weights: Mapping[str, float] | None = None,
    sources: Mapping[str, object] | None = None,
    per: Per | None = None,
    mask: object = None,
    grid: object = None,
    cell_size: float | None = None,
    sample: int = SAMPLE,
    order: Sequence[Category] = (),
    presence: bool = False,
    background: int | None = None,
    exclusion: float | None = None,
    progress: Progress = SILENT,
) -> Any:
    """Map the lower approximation and the boundary of one class, or of all.

    Every feature or cell gets the region and the rough membership of the training rows that it
    cannot be told from.

    Parameters
    ----------
    {training}
    {target}
    {attributes}
    output : path, optional
        A .tif, or a layer such as .gpkg. A label raster needs one.
    {options}
    {progress}

    Returns
    -------
    DataFrame, GeoDataFrame or list of Path
        The training layer with the fields `gr_region` and `gr_member`, or with an `output` the
        paths written.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"soil": ["clay", "clay", "sand"], "use": ["a", "b", "b"]})
    >>> gr.approximate(plots, "use", label="b")
       soil use gr_region  gr_member
    0  clay   a  boundary        0.5
    1  clay   b  boundary        0.5
    2  sand   b     lower        1.0
    """
    arguments = locals()
    questions = request_from(Questions, arguments)
    mapping = request_from(ApproximationMap, arguments, output=output)
    with GeoBackend() as backend:
        rows = table_or_request(backend, arguments, training)
        table = table_of(backend, for_job(backend, rows, reopened), progress)
        approximations = GranuleRegions(table, mapping.label, questions.beta)
        if output is not None:
            return write_approximations(backend, table, approximations, output, progress)
        regions = approximate_layer(backend, table, approximations, None, progress)
        return with_results(layer_as_frame(table.training.layer, regions.layer), regions.fields)


@with_shared_parameters(Inference)
def infer(
    rules: ModelOrPath,
    facts: Facts,
    *,
    search: Search = "exact",
    linkage: Linkage = "complete",
    coverage: str | float = "hybrid",
    progress: Progress = SILENT,
) -> Answer:
    """Decide from incomplete facts, and say what to measure next.

    For many sets of facts, set up one `Reasoner`.

    Parameters
    ----------
    rules : Model, path, Rules or fitted RuleClassifier
        The rules, or what holds them.
    facts : mapping of str to value
        What is known, by the attributes' names. Any other attribute is unknown, as is None.
    {options}
    {progress}

    Returns
    -------
    Answer

    Examples
    --------
    >>> import geo_rough as gr
    >>> gr.infer(gr.Rules.parse("IF soil = peat AND slope < 2 THEN marsh"), {"soil": "peat"})
    Decision:   marsh (uncertain: no rule matches in full)
    Rule:       1. IF soil = peat AND slope < 2 THEN marsh (CF 1.00)
    Met:        soil = peat
    Unknown:    slope < 2
    Measure:    slope
    """
    arguments = locals()
    progress.check()
    model = model_in(rules)
    answer = infer_job(model, facts, request_from(Inference, arguments))
    progress.check()
    return as_facade(Answer, answer, rules=model.rules)


class Reasoner(EngineReasoner):
    """Answer many sets of facts from one rule base. Call it as you would call `infer`.

    Parameters
    ----------
    rules : Model, path, Rules or fitted RuleClassifier
        The rules, or what holds them.
    search : {'exact', 'ahc', 'mahc'}, default 'exact'
        Every rule, or one path in a tree or a forest, which may miss the closest rule.
    linkage : {'complete', 'average', 'single'}, default 'complete'
        How the tree is clustered.
    mended : bool, default True
        Whether ties go to the smaller clusters, and coverage is counted for each rule of a node.
        Without that the tree is as Nowak-Brzezińska, Jach and Wakulicz-Deja describe it.

    Examples
    --------
    >>> import geo_rough as gr
    >>> reasoner = gr.Reasoner(gr.Rules.parse("IF slope > 9 THEN forest\\nIF slope <= 9 THEN farm"))
    >>> [reasoner({"slope": slope}).decision for slope in (3, 14)]
    ['farm', 'forest']
    """

    def __init__(
        self,
        rules: ModelOrPath,
        search: str = "exact",
        linkage: str = "complete",
        *,
        mended: bool = True,
    ) -> None:
        model = model_in(rules)
        super().__init__(model.rules, search, linkage, mended=mended, others=model.names)

    def __repr__(self) -> str:
        return f"Reasoner({counted(len(self.rules), 'rule')} on {listing(self.rules.scales)})"

    def __call__(self, facts: Facts, coverage: str | float = "hybrid") -> Answer:
        """Return the decision that some facts lead to.

        Parameters
        ----------
        facts : mapping of str to value
            What is known, by the attributes' names.
        coverage : str or float, default 'hybrid'
            What makes a path in the tree promising, as in `infer`.

        Returns
        -------
        Answer
        """
        return as_facade(Answer, super().__call__(facts, coverage), rules=self.rules)
