"""The `run` job: table, fit and classify, as a recipe says."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..core.binning.methods import Bins, discretize
from ..core.rules.format import rules_text
from ..errors import DataWarning
from ..paths import FileReference
from ..present.summaries import summary_text
from ..progress import SILENT, Progress
from ..spatial.backend import Backend
from .assess.report import TrainingRun, noting, report_target
from .assess.result import Assessment
from .classify.layer import classify_layer
from .classify.raster import classify_raster
from .classify.request import Classification
from .classify.result import Result
from .model.file import save_model
from .model.fit import fit
from .model.model import Model
from .model.rebind import Rebinding
from .output.checks import check_output
from .output.formats import LAYER_SUFFIXES
from .output.rasters import map_target
from .output.staging import write_text
from .recipe import Recipe
from .table.build import tabulate
from .table.write import write_table
from .typed_options import bins_from


@dataclass(frozen=True)
class RecipeResult:
    model: Model
    result: Result
    assessment: Assessment | None = None

    def __str__(self) -> str:
        found = self.assessment
        verdict = found and f"{found.overall_accuracy:.1%} right, by {found.method}"
        parts = self.model.summary(), summary_text({"Assessed": verdict or ""}), str(self.result)
        return "\n\n".join(filter(None, parts))


def run_recipe(
    backend: Backend, recipe: Recipe, folder: Path | None = None, progress: Progress = SILENT
) -> RecipeResult:
    """With no layer named, cells give a map, and features give a copy of the training layer."""
    with noting() as told:
        return _run(backend, recipe, folder or recipe.folder, told, progress)


def _run(
    backend: Backend, recipe: Recipe, folder: Path, told: list[DataWarning], progress: Progress
) -> RecipeResult:
    step = recipe.classify
    tabulated = tabulate(backend, recipe.training, progress)
    backend.protect([recipe.path, step.layer, step.mask, step.grid, *step.sources.values()])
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

    inputs = backend.inputs()
    output = check_output(placed(name), (), inputs)
    if layer is None:
        map_target(output)
    tables = {
        check_output(placed(n), LAYER_SUFFIXES, inputs).name: binned
        for n, binned in recipe.tables.items()
    }
    model_path, rules_path = (
        check_output(placed(n), (), inputs).path for n in ("model.json", "rules.txt")
    )
    report = report_target(placed(recipe.report), inputs) if recipe.report else None
    model = fit(tabulated, recipe.settings, progress)
    job = Classification(
        layer=layer,
        output=check_output(output, (), tables),
        rebinding=Rebinding(step.sources, (), step.fields, step.keep),
        outputs=step.outputs,
        mask=step.mask,
        grid=step.grid,
        cell_size=step.cell_size,
        fill_gaps=step.fill_gaps,
        partial=step.partial,
        cog=step.cog,
        majority=step.majority,
        score=step.score,
        zones=bins_from(step.zones)
        if isinstance(step.zones, str)
        else Bins(step.zones)
        if step.zones
        else None,
        survey=report is not None,
    )
    trained = None
    if report:
        trained = TrainingRun.of(
            backend, tabulated, model, recipe.settings, recipe.validation, progress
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
    written = [*(FileReference.parse(table).path for table in tables), rules_path, model_path]
    assessment = None
    if report and trained:
        assessment = trained.report(report, result, told)
        written.append(report)
    return RecipeResult(model, replace(result, paths=(*result.paths, *written)), assessment)
