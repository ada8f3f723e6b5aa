"""table, fit, classify and run.

Wherever a path is accepted, so is a GeoDataFrame, a DataFrame or an open rasterio dataset.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from ..adapters.backend import GeoBackend
from ..core.discretize import Bins
from ..core.search import Settings
from ..errors import InputError
from ..progress import SILENT, Progress
from ..spatial.kinds import Attribute, Field
from ..workflow.classification import Classification
from ..workflow.classify_layer import classify_layer
from ..workflow.classify_raster import classify_raster
from ..workflow.fit import fit as fit_model
from ..workflow.model_file import load_model
from ..workflow.rebinding import Rebinding
from ..workflow.recipe import read_recipe
from ..workflow.run import Finished, run_recipe
from ..workflow.tabulate import Tabulated, tabulate
from ..workflow.training import Per, Training
from .facades import KnowledgeTable, Model, as_bins, dressed, to_frame


class TableOptions(TypedDict, total=False):
    """See docs/python.md."""

    names: str
    exclude: Sequence[str]
    categorical: Sequence[str]
    breaks: Mapping[str, Bins | Sequence[float] | str]
    weights: Mapping[str, float]
    sources: Mapping[str, object]
    per: Per
    mask: object
    grid: object
    cell_size: float
    sample: int


def _lasting(data: Any) -> Any:
    """An open raster file as its path, which a model can store, and which outlives the dataset."""
    on_disk = (
        type(data).__name__ == "DatasetReader" and os.path.isfile(data.name) and not data.options
    )
    return Path(data.name) if on_disk else data


def _several(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _tabulate(
    backend: GeoBackend,
    training: object,
    target: str | None,
    attributes: Sequence[Attribute | str],
    options: TableOptions,
    progress: Progress,
) -> Tabulated:
    listed = [attributes] if isinstance(attributes, str | Attribute) else attributes
    wanted = [Field(each) if isinstance(each, str) else each for each in listed]
    if strays := [type(each).__name__ for each in wanted if not isinstance(each, Attribute)]:
        raise InputError(
            f"an attribute is a field's name or a kind such as gr.Raster(...), not {strays[0]}"
        )
    given: dict[str, Any] = dict(options)
    job = Training(
        _lasting(training),
        None if target is None else str(target),
        [
            replace(each, **{key: _lasting(data) for key, data in each.sources.items()})
            for each in wanted
        ],
        exclude=_several(given.pop("exclude", ())),
        categorical=_several(given.pop("categorical", ())),
        bins={name: as_bins(choice) for name, choice in given.pop("breaks", {}).items()},
        sources={name: _lasting(data) for name, data in given.pop("sources", {}).items()},
        **given,
    )
    return tabulate(backend, job, progress)


def table(
    training: object,
    target: str | None = None,
    attributes: Sequence[Attribute | str] = (),
    *,
    progress: Progress = SILENT,
    **options: Unpack[TableOptions],
) -> KnowledgeTable:
    """The knowledge table of a vector layer, a table or a label raster."""
    with GeoBackend() as backend:
        tabulated = _tabulate(backend, training, target, attributes, options, progress)
    return dressed(KnowledgeTable, tabulated.table, origin=tabulated)


def fit(
    training: object,
    target: str | None = None,
    attributes: Sequence[Attribute | str] = (),
    *,
    beta: float = Settings.beta,
    min_support: int | None = None,
    progress: Progress = SILENT,
    **options: Unpack[TableOptions],
) -> Model:
    """Reduce the attributes and learn rules. With no attributes, all the other fields are used.

    >>> import pandas
    >>> cover = ["scrub", "scrub", "wood", "wood"]
    >>> plots = pandas.DataFrame({"height": [3.2, 4.1, 17.5, 22.0], "cover": cover})
    >>> fit(plots, target="cover").rules
    1. IF height ≤ 10 THEN scrub (CF 1.00, 2 rows)
    2. IF height > 10 THEN wood (CF 1.00, 2 rows)
    """
    settings = Settings(beta, min_support)
    with GeoBackend() as backend:
        tabulated = _tabulate(backend, training, target, attributes, options, progress)
        return Model.of(fit_model(tabulated, settings, progress))


def load(path: str | os.PathLike[str]) -> Model:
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
    rebound = {name: _lasting(data) for name, data in (sources or {}).items()}
    job = Classification(
        layer=layer,
        output=output,
        rebinding=Rebinding(rebound, (), fields or {}, _several(keep)),
        outputs=outputs.split(",") if isinstance(outputs, str) else outputs,
        mask=_lasting(mask),
        grid=_lasting(grid),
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
    base: Any = layer if hasattr(layer, "columns") else done.layer.to_frame()  # type: ignore[attr-defined]
    results = to_frame(done.fields).set_axis(base.index)
    kept = base.drop(columns=[name for name in done.replaced if name in base])
    return kept.assign(**{name: results[name].array for name in results})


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
