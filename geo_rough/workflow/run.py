"""The `run` job: table, fit and classify, as a recipe says."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..core.discretize import discretize
from ..core.text import rules_text
from ..progress import SILENT, Progress
from ..references import FileReference
from ..spatial.backend import Backend
from .classification import Classification
from .classify_layer import classify_layer
from .classify_raster import classify_raster
from .fit import fit
from .model import Model
from .model_file import save_model
from .outputs import LAYER_SUFFIXES, check_output, write_text
from .rebinding import Rebinding
from .recipe import Recipe
from .results import Result
from .table_file import write_table
from .tabulate import tabulate


@dataclass(frozen=True)
class Finished:
    model: Model
    result: Result


def run_recipe(
    backend: Backend, recipe: Recipe, folder: Path | None = None, progress: Progress = SILENT
) -> Finished:
    """With no layer named, cells give a map, and features give a copy of the training layer."""
    step, folder = recipe.classify, folder or recipe.folder
    tabulated = tabulate(backend, recipe.training, progress)
    layer: object = step.layer
    name = step.output or ""
    wants_map = step.grid or step.cell_size or name.lower().endswith((".tif", ".tiff"))
    if layer is None and tabulated.plan.per == "feature" and not wants_map:
        layer = recipe.training.layer
    if layer is None:
        name = name or "classified.tif"
    elif not name:
        name = (
            "classified.gpkg"
            if getattr(backend.open(layer, "the layer"), "has_geometry", True)
            else "classified.csv"
        )

    def placed(name: str) -> FileReference:
        file = FileReference.parse(name)
        return replace(file, path=folder / file.path)

    inputs = [recipe.path, layer, *step.sources.values(), *backend.opened()]
    tables = {
        check_output(placed(n), LAYER_SUFFIXES, inputs).name: binned
        for n, binned in recipe.tables.items()
    }
    model_path, rules_path = (
        check_output(placed(n), (), inputs).path for n in ("model.json", "rules.txt")
    )
    model = fit(tabulated, recipe.settings, progress)
    job = Classification(
        layer=layer,
        output=check_output(placed(name), (), [*inputs, *tables]),
        rebinding=Rebinding(step.sources, (), step.fields, step.keep),
        outputs=step.outputs,
        mask=step.mask,
        grid=step.grid,
        cell_size=step.cell_size,
        fill_gaps=step.fill_gaps,
        partial=step.partial,
        cog=step.cog,
    )
    # Classifying is the step most likely to fail, so nothing is written before it.
    if layer is None:
        result = classify_raster(backend, model, job, progress)
    else:
        result = classify_layer(backend, model, job, progress).result
    for table, binned in tables.items():
        rows = discretize(tabulated.table, tabulated.bins) if binned else tabulated.table
        write_table(backend, rows, table, tabulated)
    write_text(rules_path, rules_text(model.rules) + "\n")
    save_model(model, model_path)
    paths = (
        *result.paths,
        *(FileReference.parse(table).path for table in tables),
        rules_path,
        model_path,
    )
    return Finished(model, replace(result, paths=paths))
