"""The functions that judge rules by data that they were not learned from: assess and change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..adapters.backend import GeoBackend
from ..core.column import Category
from ..core.learn.settings import Kinds, Method, Settings
from ..errors import InputError
from ..options import request_from
from ..progress import SILENT, Progress
from ..spatial.backend import Backend
from ..spelling import option_name
from ..workflow import (
    FOLDS,
    SAMPLE,
    Change,
    ChangeResult,
    CrossValidation,
    Per,
    Rebinding,
    Reference,
    ReferenceCheck,
    Training,
    Validation,
    assess_job,
    change_job,
    check_assessment_options,
    for_validation,
)
from .arguments import (
    Arguments,
    Attributes,
    Criteria,
    Cuts,
    FilePath,
    Target,
    attributes_in,
    holds_rules,
    model_in,
    rebinding_in,
    reference_to,
    references_in,
    targets_in,
    training_in,
)
from .docstrings import with_shared_parameters
from .facades import Assessment, as_facade, model_facade
from .reuse import for_job, table_or_request, with_own_orders


@with_shared_parameters(Validation, Reference, Training, Settings, Rebinding)
def assess(
    subject: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    report: FilePath | None = None,
    score: Category | None = None,
    folds: int = FOLDS,
    block_size: float | None = None,
    sweep: bool = False,
    reference: object = None,
    probability_sample: bool = False,
    fields: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    max_rules: int | None = None,
    balance: bool = False,
    ensemble: bool = False,
    method: Method = "weighted",
    rules: Kinds = "both",
    gain: Criteria = (),
    cost: Criteria = (),
    beta: float | None = None,
    min_support: int | None = None,
    tolerance: float | None = None,
    seed: int = 0,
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
) -> Assessment:
    """Cross-validate training data, or check a model or a finished map against a reference.

    Cross-validation keeps each training polygon, or each block of points, in one fold, so that no
    cell is tested on its own neighbours. It takes the options of `fit`. With a `reference`, the
    options are `probability_sample`, `score`, `mask`, `sources`, `fields` and `keep`. An option of
    the other way is an error.

    Parameters
    ----------
    subject : path, data, KnowledgeTable, Model, Rules or fitted RuleClassifier
        Training data as `fit` takes it. With a `reference`, a model or a finished map.
    target : str or sequence of str, optional
        The field of classes, in the training data or in the reference.
    {attributes}
    report : path, optional
        An .html file to write a report to.
    reference : path, DataFrame, GeoDataFrame or open raster, optional
        Places whose class is known, and that training did not use.
    sources : mapping of str to path or data, optional
        Data under a name, which several attributes can share. With a `reference`, new data for
        the model's sources.
    {options}
    {progress}

    Returns
    -------
    Assessment
        It prints as a short account, and `to_frame` gives its tables.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"height": [3, 4, 17, 22] * 5})
    >>> plots["cover"] = ["low", "low", "wood", "wood"] * 5
    >>> gr.assess(plots, "cover", folds=4).overall_accuracy
    1.0

    >>> visited = pandas.DataFrame({"height": [2, 6, 19, 30], "cover": ["low"] + ["wood"] * 3})
    >>> gr.assess(gr.fit(plots, "cover"), reference=visited).overall_accuracy
    0.75
    """
    arguments = locals()
    check_assessment_options(arguments, has_reference=reference is not None)
    request: CrossValidation | ReferenceCheck
    with GeoBackend() as backend:
        if reference is None:
            request = _cross_validation_in(backend, arguments)
        else:
            request = _reference_check_in(arguments)
        return as_facade(Assessment, assess_job(backend, request, report, progress))


def _subject_in(arguments: Arguments) -> object:
    subject = arguments["subject"]
    return model_in(subject) if holds_rules(subject) else reference_to(subject)


def _cross_validation_in(backend: Backend, arguments: Arguments) -> CrossValidation:
    settings = request_from(Settings, arguments)
    validation = request_from(Validation, arguments)
    rows = table_or_request(backend, arguments, _subject_in(arguments))
    training = for_job(backend, rows, for_validation)
    return CrossValidation(training, with_own_orders(settings, rows), validation)


def _reference_check_in(arguments: Arguments) -> ReferenceCheck:
    if attributes_in(arguments["attributes"]):
        raise InputError(f"{option_name('attributes')} is for training, not for a reference")
    reference = request_from(
        Reference,
        arguments,
        layer=reference_to(arguments["reference"]),
        target=targets_in(arguments["target"]),
        rebinding=rebinding_in(arguments),
        **references_in(arguments, "mask"),
    )
    return ReferenceCheck(_subject_in(arguments), reference)


@with_shared_parameters(Change, Training, Settings)
def change(
    before: object,
    after: object,
    attributes: Attributes = (),
    *,
    output: FilePath,
    check: object = None,
    class_names: Mapping[Category, str] | None = None,
    max_rules: int | None = None,
    beta: float | None = None,
    min_support: int | None = None,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    breaks: Mapping[str, Cuts] | None = None,
    weights: Mapping[str, float] | None = None,
    sources: Mapping[str, object] | None = None,
    mask: object = None,
    grid: object = None,
    cell_size: float | None = None,
    sample: int = SAMPLE,
    progress: Progress = SILENT,
) -> ChangeResult:
    """Learn rules for each transition between two maps, and map where each may come next.

    Parameters
    ----------
    before, after : path or open raster
        The class maps of the earlier and of the later date.
    attributes : sequence of Attribute, default ()
        What may drive the change, such as a `Slope` or a `Distance`. The earlier class and the
        distance to each class are always used.
    output : path
        A .tif for the potential for any change. That of each transition is written beside it.
    {options}
    {progress}

    Returns
    -------
    ChangeResult
        The `model`, how well it places each of the `transitions`, and the `paths` of the maps.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import tempfile
    >>> maps = "sample_layers/true_cover.tif", "sample_layers/later_cover.tif"
    >>> road = gr.Distance("road", "sample_layers/roads.gpkg")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = gr.change(*maps, [road], output=f"{folder}/potential.tif", sample=4000)
    >>> result.paths["Potential for any change"].name
    'potential.tif'
    """
    arguments = locals()
    settings = request_from(Settings, arguments)
    request = request_from(
        Change,
        arguments,
        drivers=training_in(arguments, after),
        output=output,
        **references_in(arguments, "before", "check"),
    )
    with GeoBackend() as backend:
        result = change_job(backend, request, settings, progress)
    return replace(result, model=model_facade(result.model))
