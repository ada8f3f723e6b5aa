"""table, fit, classify and run.

Wherever a path is accepted, so is a GeoDataFrame, a DataFrame or an open rasterio dataset.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from ..adapters.backend import GeoBackend
from ..progress import SILENT, Progress
from ..workflow.classification import Classification
from ..workflow.classify_layer import classify_layer
from ..workflow.classify_raster import classify_raster
from ..workflow.fit import fit as fit_model
from ..workflow.model_file import load_model
from ..workflow.rebinding import Rebinding
from ..workflow.recipe import read_recipe
from ..workflow.run import Finished, run_recipe
from ..workflow.tabulate import tabulate
from .arguments import (
    Attributes,
    FitOptions,
    TableOptions,
    Target,
    lasting,
    settings_of,
    several,
    training_of,
)
from .facades import KnowledgeTable, Model, dressed, with_fields


def table(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    progress: Progress = SILENT,
    **options: Unpack[TableOptions],
) -> KnowledgeTable:
    """The knowledge table of a vector layer, a table or a label raster."""
    with GeoBackend() as backend:
        tabulated = tabulate(backend, training_of(training, target, attributes, options), progress)
    return dressed(KnowledgeTable, tabulated.table, origin=tabulated)


def fit(
    training: object,
    target: Target = None,
    attributes: Attributes = (),
    *,
    progress: Progress = SILENT,
    **options: Unpack[FitOptions],
) -> Model:
    """Reduce the attributes and learn rules. With no attributes, all the other fields are used.

    >>> import pandas
    >>> cover = ["scrub", "scrub", "wood", "wood"]
    >>> plots = pandas.DataFrame({"height": [3.2, 4.1, 17.5, 22.0], "cover": cover})
    >>> fit(plots, target="cover").rules
    1. IF height ≤ 10 THEN scrub (CF 1.00, 2 rows)
    2. IF height > 10 THEN wood (CF 1.00, 2 rows)
    """
    settings = settings_of(options)
    with GeoBackend() as backend:
        tabulated = tabulate(backend, training_of(training, target, attributes, options), progress)
        return Model.of(fit_model(tabulated, settings, progress))


def load(path: str | os.PathLike[str]) -> Model:
    """A model file, or a text file of rules."""
    return Model.of(load_model(path))


def classify(
    model: Model | str | os.PathLike[str],
    layer: object = None,
    *,
    output: str | os.PathLike[str] | None = None,
    sources: Mapping[str, object] | None = None,
    fields: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    outputs: Sequence[str] = (),
    mask: object = None,
    grid: object = None,
    cell_size: float | None = None,
    fill_gaps: bool = False,
    partial: bool = True,
    cog: bool = False,
    threads: int | None = None,
    tile_size: int | None = None,
    progress: Progress = SILENT,
) -> Any:
    """Classify a layer, or with none a grid.

    A layer comes back as a (Geo)DataFrame with the `gr_` fields, and is written too if there is
    an `output`. A grid needs an `output`, and gives a summary of the rasters written.
    """
    fitted = model if isinstance(model, Model) else load(model)
    rebound = {name: lasting(data) for name, data in (sources or {}).items()}
    job = Classification(
        layer=layer,
        output=output,
        rebinding=Rebinding(rebound, (), fields or {}, several(keep)),
        outputs=outputs.split(",") if isinstance(outputs, str) else outputs,
        mask=lasting(mask),
        grid=lasting(grid),
        cell_size=cell_size,
        fill_gaps=fill_gaps,
        partial=partial,
        cog=cog,
        threads=threads,
        tile_size=tile_size,
    )
    with GeoBackend() as backend:
        if layer is None:
            return classify_raster(backend, fitted, job, progress)
        done = classify_layer(backend, fitted, job, progress)
    return with_fields(layer, done.layer, done.fields)


def run(
    recipe: str | os.PathLike[str],
    folder: str | os.PathLike[str] | None = None,
    *,
    progress: Progress = SILENT,
) -> Finished:
    """The whole job of a recipe. It gives the `model`, and the `result` with the files written."""
    with GeoBackend() as backend:
        finished = run_recipe(
            backend, read_recipe(Path(recipe)), None if folder is None else Path(folder), progress
        )
    return replace(finished, model=Model.of(finished.model))
