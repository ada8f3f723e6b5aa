"""The functions that make a table or a model: table, granule_counts, fit, recount, load and run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..adapters.backend import GeoBackend
from ..adapters.dask.cluster import cluster
from ..core.column import Category
from ..core.learn.settings import Kinds, Method, Settings
from ..core.rules.parse import read_sentences
from ..options import request_from
from ..progress import SILENT, Progress
from ..workflow import (
    SAMPLE,
    Per,
    Rebinding,
    RecipeResult,
    Recounting,
    Training,
    census,
    fit_job,
    for_learning,
    granular,
    load_model,
    recount_job,
    run_job,
    sentences_in,
    table_job,
)
from .arguments import (
    Attributes,
    Criteria,
    Cuts,
    FilePath,
    ModelOrPath,
    Target,
    model_in,
    rebinding_in,
    reference_to,
    targets_in,
    training_in,
)
from .docstrings import with_shared_parameters
from .facades import Assessment, Model, as_facade, model_facade
from .knowledge_table import KnowledgeTable, table_facade, with_breaks
from .reuse import class_dtype_of, for_job, table_or_request, with_own_orders


@with_shared_parameters(Training)
def table(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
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
) -> KnowledgeTable:
    """Measure attributes where the classes are known, and return them as a knowledge table.

    `fit`, `assess`, `analyze` and `approximate` take the table in place of the layers, so that
    the measuring is done once.

    Parameters
    ----------
    training : path, DataFrame, GeoDataFrame or open raster
        The labelled data: a vector layer, a table or a label raster.
    {target}
    {attributes}
    {options}
    {progress}

    Returns
    -------
    KnowledgeTable
        A row for each labelled feature, or for each cell under one.

    Examples
    --------
    >>> import geo_rough as gr
    >>> road = gr.Distance("road", "sample_layers/roads.gpkg")
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [gr.Area(), road])
    >>> list(table.to_frame().columns)
    ['area', 'road', 'land_use']
    >>> gr.fit(table).target
    'land_use'
    """
    arguments = locals()
    with GeoBackend() as backend:
        built = table_job(backend, training_in(arguments, training), progress=progress)
    return table_facade(built)


@with_shared_parameters(Training)
def granule_counts(
    labels: object,
    attributes: Attributes = (),
    *,
    exclude: Sequence[str] = (),
    categorical: Sequence[str] = (),
    breaks: Mapping[str, Cuts] | None = None,
    weights: Mapping[str, float] | None = None,
    sources: Mapping[str, object] | None = None,
    mask: object = None,
    grid: object = None,
    cell_size: float | None = None,
    sample: int = SAMPLE,
    scheduler: object = None,
    progress: Progress = SILENT,
) -> KnowledgeTable:
    """Count every cell of a label raster, in a table with one row for each granule and class.

    Bins are chosen on a sample. The tiles are then counted one by one, so a raster of any size
    will do.

    Parameters
    ----------
    labels : path or open raster
        A raster of classes.
    attributes : sequence of Attribute, default ()
        What describes each cell: kinds such as `Raster`, `Distance` and `Slope`.
    {options}
    {scheduler}
    {progress}

    Returns
    -------
    KnowledgeTable
        It is discretized, and its `counts` are numbers of cells.

    Examples
    --------
    >>> import geo_rough as gr
    >>> elevation = gr.Raster("sample_layers/elevation.tif", bins=3)
    >>> granules = gr.granule_counts("sample_layers/true_cover.tif", [elevation])
    >>> int(granules.counts.sum())
    160000
    """
    arguments = locals()
    with GeoBackend() as backend, cluster(scheduler) as spread:
        sampled = table_job(backend, training_in(arguments, labels), progress=progress)
        counted = census(backend, sampled, progress, spread)
    _, breaks_by_name = granular(counted)
    return with_breaks(table_facade(counted), breaks_by_name)


@with_shared_parameters(Training, Settings)
def fit(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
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
) -> Model:
    """Find the attributes that matter, and learn IF-THEN rules on them.

    Parameters
    ----------
    {training}
    {target}
    {attributes}
    {options}
    {progress}

    Returns
    -------
    Model
        Its `reduct` names the attributes that matter, and its `rules` print as sentences.

    Raises
    ------
    NoRuleError
        If none of the attributes tells the classes apart.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> cover = ["scrub", "scrub", "wood", "wood"]
    >>> plots = pandas.DataFrame({"height": [3.2, 4.1, 17.5, 22.0], "cover": cover})
    >>> gr.fit(plots, target="cover").rules
    1. IF height ≤ 10 THEN scrub (CF 1.00, 2 rows, weight 2.8)
    2. IF height > 10 THEN wood (CF 1.00, 2 rows, weight 2.8)

    With a raster, the rows are the cells under the training polygons.

    >>> imagery = gr.Raster("sample_layers/imagery.tif")
    >>> model = gr.fit("sample_layers/training.gpkg", "land_cover", [imagery], max_rules=8)
    >>> len(model.rules) <= 8, model.rules.row_name
    (True, 'cell')
    """
    arguments = locals()
    settings = request_from(Settings, arguments)
    with GeoBackend() as backend:
        rows = table_or_request(backend, arguments, training)
        settings = with_own_orders(settings, rows)
        model = fit_job(backend, for_job(backend, rows, for_learning), settings, progress=progress)
    return model_facade(model, class_dtype_of(rows))


@with_shared_parameters(Rebinding)
def recount(
    model: ModelOrPath,
    rules: FilePath,
    training: object = None,
    target: Target = None,
    *,
    sources: Mapping[str, object] | None = None,
    fields: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Model:
    """Give a model edited rules, with their support and CF counted on its training data.

    Parameters
    ----------
    model : Model or path
        The model whose attributes and classes the rules use.
    rules : str or path
        The rules, one to a line, or a text file of them. If any has a weight or overrides,
        they vote, and their weights are fitted again. Otherwise they are tried from the top.
    training : path, DataFrame, GeoDataFrame or open raster, optional
        The labelled data to count on. By default it is the model's own.
    target : str or sequence of str, optional
        The field of classes, where `training` calls it otherwise.
    {options}
    {progress}

    Returns
    -------
    Model

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"height": [3, 4, 17, 22], "cover": ["low"] * 2 + ["wood"] * 2})
    >>> gr.recount(gr.fit(plots, "cover"), "IF height > 20 THEN wood").rules
    1. IF height > 20 THEN wood (CF 1.00, 1 row)
    """
    arguments = locals()
    if isinstance(rules, str) and " then " in rules.casefold():
        sentences = read_sentences(rules)
    else:
        sentences = sentences_in(Path(rules))
    layer = reference_to(training)
    request = Recounting(sentences, layer, targets_in(target), rebinding_in(arguments))
    original = model_in(model)
    with GeoBackend() as backend:
        edited = recount_job(backend, original, request, progress=progress)
    return model_facade(edited, original.class_dtype)


def load(path: FilePath) -> Model:
    """Read a model's file, or a text file of rules.

    Parameters
    ----------
    path : path
        A .json file that `Model.save`, the command or the plugin wrote, or rules one to a line.

    Returns
    -------
    Model

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rules.txt")
    ...     _ = path.write_text("IF slope > 9 THEN forest")
    ...     gr.load(path)
    Model('class', 1 rule on slope)
    """
    return model_facade(load_model(path))


@with_shared_parameters()
def run(
    recipe: FilePath, folder: FilePath | None = None, *, progress: Progress = SILENT
) -> RecipeResult:
    """Do the whole job that a recipe describes: learn, assess, classify and report.

    Parameters
    ----------
    recipe : path
        A TOML file. The paths in it are relative to its own folder.
    folder : path, optional
        Where the results go. By default it is named after the recipe, with "_output".
    {progress}

    Returns
    -------
    RecipeResult
        The `model`, the `result` of classifying, and the `assessment`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     finished = gr.run("sample_layers/parcels.toml", folder)
    >>> finished.model.target, finished.result.row_name
    ('land_use', 'feature')
    """
    output = None if folder is None else Path(folder)
    with GeoBackend() as backend:
        finished = run_job(backend, Path(recipe), output, progress)
    if finished.assessment is not None:
        finished = replace(finished, assessment=as_facade(Assessment, finished.assessment))
    return replace(finished, model=model_facade(finished.model))
