"""The functions that apply a model: classify, mosaic and why."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..adapters.backend import GeoBackend
from ..adapters.dask.arrays import classify_arrays, is_array
from ..adapters.dask.cluster import cluster
from ..core.column import Category
from ..errors import InputError
from ..options import request_from
from ..progress import SILENT, Progress
from ..spelling import option_name
from ..workflow import (
    Classification,
    Place,
    Rebinding,
    Result,
    Why,
    classify_job,
    mosaic_job,
    why_job,
)
from .arguments import Arguments, Cuts, FilePath, ModelOrPath, model_in, rebinding_in, references_in
from .docstrings import with_shared_parameters
from .frames import is_dask_frame, layer_as_frame, with_results
from .partitions import classify_partitions
from .reuse import for_measured_frame, layer_in


def _classification_in(arguments: Arguments, layer: object = None) -> Classification:
    return request_from(
        Classification,
        arguments,
        layer=layer,
        output=arguments["output"],
        rebinding=rebinding_in(arguments),
        **references_in(arguments, "mask", "grid"),
    )


@with_shared_parameters(Classification, Rebinding)
def classify(
    model: ModelOrPath,
    layer: object = None,
    *,
    output: FilePath | None = None,
    sources: Mapping[str, object] | None = None,
    fields: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    grid: object = None,
    cell_size: float | None = None,
    mask: object = None,
    outputs: Sequence[str] = (),
    partial: bool = True,
    score: Category | None = None,
    zones: Cuts | None = None,
    majority: int | None = None,
    fill_gaps: bool = False,
    cog: bool = False,
    threads: int | None = None,
    tile_size: int | None = None,
    crs: str | None = None,
    scheduler: object = None,
    progress: Progress = SILENT,
) -> Any:
    """Apply rules to the features of a layer, or with no layer to the cells of a grid.

    Parameters
    ----------
    {model}
    layer : path, DataFrame, GeoDataFrame, KnowledgeTable, Dask frame or array, optional
        What to classify. A KnowledgeTable, or a frame with no geometry such as its `to_frame()`,
        holds the attributes as they were measured. An array of xarray, Dask or NumPy stands for
        the model's raster. With no layer, the model's rasters are mapped.
    output : path, optional
        A .tif for a grid, which needs one. For a layer, the file to write its copy to as well.
    {options}
    crs : str, optional
        The CRS of an array's coordinates, in place of its own.
    {scheduler}
    {progress}

    Returns
    -------
    DataFrame, GeoDataFrame, Result or xarray.Dataset
        A layer comes back as a copy with the fields `gr_class`, `gr_cf`, `gr_rule` and
        `gr_region`, and a frame keeps its index. A grid gives a `Result`, with the cells in each
        class and the paths written. A Dask frame comes back lazy, and an array as a lazy Dataset.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> rules = gr.Rules.parse("IF height <= 10 THEN scrub\\nIF height > 10 THEN wood (CF 0.8)")
    >>> gr.classify(rules, pandas.DataFrame({"height": [2.5, 30.0]}, index=["north", "south"]))
           height gr_class  gr_cf  gr_rule gr_region
    north     2.5    scrub    1.0        1  positive
    south    30.0     wood    0.8        2  boundary

    A map comes with rasters of the certainty and of the region beside it.

    >>> import tempfile
    >>> imagery = gr.Raster("sample_layers/imagery.tif")
    >>> model = gr.fit("sample_layers/training.gpkg", "land_cover", [imagery])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = gr.classify(model, output=f"{folder}/map.tif")
    >>> [path.name for path in result.paths]
    ['map.tif', 'map_cf.tif', 'map_region.tif']
    """
    arguments = locals()
    rebinding = rebinding_in(arguments)
    # Beside a layer or an output, an array is a source like any raster.
    maps_sources = layer is None and output is None
    has_arrays = is_array(layer) or (
        maps_sources and any(map(is_array, rebinding.sources.values()))
    )
    if has_arrays or is_dask_frame(layer):
        _refuse_for_lazy_result(arguments)
    if has_arrays:
        return classify_arrays(model_in(model), layer, _classification_in(arguments), crs)
    if crs is not None:
        raise InputError(f"{option_name('crs')} is that of an array's coordinates; leave it out")

    layer = layer_in(layer)
    fitted = for_measured_frame(model_in(model), layer, rebinding)
    request = _classification_in(arguments, layer)
    if is_dask_frame(layer):
        return classify_partitions(fitted, layer, replace(request, layer=None))
    with GeoBackend() as backend, cluster(scheduler) as spread:
        result = classify_job(backend, fitted, request, progress, spread)
    if result.classified_layer is None:
        return result
    frame = layer_as_frame(layer, result.classified_layer.layer)
    return with_results(frame, result.classified_layer.fields, fitted.class_dtype)


def _refuse_for_lazy_result(arguments: Arguments) -> None:
    if arguments["output"] is not None:
        raise InputError("a lazy result has no output; write it with Dask or xarray")
    if arguments["scheduler"] is not None:
        raise InputError(
            f"a lazy result has no {option_name('scheduler')}; name one when you compute it"
        )


@with_shared_parameters(Classification, Rebinding)
def mosaic(
    model: ModelOrPath,
    rasters: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    source: str | None = None,
    sources: Mapping[str, object] | None = None,
    fields: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    cell_size: float | None = None,
    mask: object = None,
    outputs: Sequence[str] = (),
    partial: bool = True,
    score: Category | None = None,
    zones: Cuts | None = None,
    majority: int | None = None,
    fill_gaps: bool = False,
    cog: bool = False,
    threads: int | None = None,
    tile_size: int | None = None,
    scheduler: object = None,
    progress: Progress = SILENT,
) -> Result:
    """Classify many rasters as one scene. Run again, it does only what is left.

    Parameters
    ----------
    {model}
    rasters : path or sequence of path
        Files or globs. They must have the same bands, and cells that line up.
    output : path
        The folder that gets `mosaic.vrt` and its companions, and the GeoTIFFs that they join.
    source : str, optional
        Which of the model's rasters they stand for, if it has several.
    {options}
    {scheduler}
    {progress}

    Returns
    -------
    Result
        The cells in each class and region, and the paths of the virtual rasters.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import tempfile
    >>> imagery = gr.Raster("sample_layers/imagery.tif")
    >>> model = gr.fit("sample_layers/training.gpkg", "land_cover", [imagery])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = gr.mosaic(model, "sample_layers/imag*.tif", folder)
    >>> result.paths[0].name
    'mosaic.vrt'
    """
    arguments = locals()
    paths = [rasters] if isinstance(rasters, str | os.PathLike) else rasters
    request = _classification_in(arguments)
    with GeoBackend() as backend, cluster(scheduler) as spread:
        return mosaic_job(backend, model_in(model), paths, request, source, progress, spread)


@with_shared_parameters(Place, Rebinding)
def why(
    model: ModelOrPath,
    layer: object = None,
    *,
    at: tuple[float, float] | None = None,
    crs: str | None = None,
    where: str | None = None,
    row: int | None = None,
    grid: object = None,
    cell_size: float | None = None,
    sources: Mapping[str, object] | None = None,
    fields: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Why:
    """Explain the class of one place: its values, the rule that decided, and others that match.

    Give one of `at`, `where` and `row`.

    Parameters
    ----------
    {model}
    layer : path, DataFrame, GeoDataFrame or KnowledgeTable, optional
        The layer that holds the feature. With none, the place is a cell of the model's map.
    {options}
    {progress}

    Returns
    -------
    Why
        It prints as a short account, and `to_dict()` gives that as plain data.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> rules = gr.Rules.parse("IF height <= 10 THEN scrub\\nIF height > 10 THEN wood")
    >>> plots = pandas.DataFrame({"height": [2.5, 30.5]})
    >>> gr.why(rules, plots, row=2).values
    {'height': 30.5}
    """
    arguments = locals()
    progress.check()
    layer = layer_in(layer)
    rebinding = rebinding_in(arguments)
    fitted = for_measured_frame(model_in(model), layer, rebinding)
    place = request_from(
        Place, arguments, layer=layer, rebinding=rebinding, **references_in(arguments, "grid")
    )
    with GeoBackend() as backend:
        explanation = why_job(backend, fitted, place)
    progress.check()
    return explanation
