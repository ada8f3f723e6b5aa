"""table, fit, load and run.

Wherever a path is accepted, so is a GeoDataFrame, a DataFrame or an open rasterio dataset.
"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ..adapters.backend import GeoBackend
from ..adapters.dask.cluster import cluster
from ..progress import SILENT, Progress
from ..workflow.analyze.summary import granular
from ..workflow.model.file import load_model
from ..workflow.model.fit import fit as fit_model
from ..workflow.pipeline import RecipeResult, run_job
from ..workflow.table.build import tabulate
from ..workflow.table.census import census
from .arguments import Attributes, FitOptions, TableOptions, Target, settings_of, training_of
from .assessing import Assessment
from .facades import KnowledgeTable, Model, dressed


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


def granule_counts(
    labels: object,
    attributes: Attributes = (),
    *,
    scheduler: object = None,
    progress: Progress = SILENT,
    **options: Unpack[TableOptions],
) -> KnowledgeTable:
    """Every cell of a label raster, as a discretized table with a count for each distinct row."""
    with GeoBackend() as backend, cluster(scheduler) as spread:
        sample = tabulate(backend, training_of(labels, None, attributes, options), progress)
        whole = census(backend, sample, progress, spread)
    return dressed(KnowledgeTable, granular(whole)[0], origin=whole)


def run(
    recipe: str | os.PathLike[str],
    folder: str | os.PathLike[str] | None = None,
    *,
    progress: Progress = SILENT,
) -> RecipeResult:
    """The whole job of a recipe. It gives the `model`, the `result` and the `assessment`."""
    with GeoBackend() as backend:
        finished = run_job(
            backend, Path(recipe), None if folder is None else Path(folder), progress
        )
    assessment = finished.assessment and dressed(Assessment, finished.assessment)
    return replace(finished, model=Model.of(finished.model), assessment=assessment)
