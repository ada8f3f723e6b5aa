"""The whole way in one job: learn, assess, classify and report. Recipes and dialogs take it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.learn.settings import Settings
from ..core.rules.format import rules_text
from ..errors import DataWarning
from ..paths import FileReference
from ..present.summaries import printable, summary_text
from ..progress import SILENT, Progress
from ..spatial.backend import Backend, Layer
from ..spelling import Spelling, spelled_by
from .assess.report import TrainingRun, noting, report_target
from .assess.result import Assessment
from .assess.validate import Validation
from .classify.job import classify_job
from .classify.result import Result
from .model.file import save_model
from .model.fit import fit
from .model.model import Model
from .output.checks import RASTER_SUFFIXES, check_output
from .output.formats import LAYER_SUFFIXES
from .output.rasters import map_target
from .output.staging import write_text
from .recipe import Recipe, read_recipe
from .table.build import TrainingTable, tabulate
from .table.write import rows_to_write, write_table


@dataclass(frozen=True, repr=False)
class RecipeResult:
    """What a whole job has made.

    Attributes
    ----------
    model : Model
    result : Result
        The counts of the classified layer or map, and the paths of all that was written.
    assessment : Assessment or None
        The report's cross-validation. It is None where no report was written.

    Examples
    --------
    >>> import tempfile
    >>> import geo_rough as gr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     job = gr.run("sample_layers/land_cover.toml", folder)
    >>> job.model.target, job.result.row_name, job.assessment.overall_accuracy > 0.9
    ('land_cover', 'cell', True)
    """

    model: Model
    result: Result
    assessment: Assessment | None = None

    def __repr__(self) -> str:
        parts = [self.model.summary()]
        if self.assessment:
            verdict = f"{self.assessment.overall_accuracy:.1%} right, by {self.assessment.method}"
            parts.append(summary_text({"Assessed": verdict}))
        return printable("\n\n".join([*parts, str(self.result)]))


def learn_and_map(
    backend: Backend,
    table: TrainingTable,
    settings: Settings,
    deliver: Callable[[Model], Result],
    *,
    report: Path | None,
    validation: Validation,
    warnings: Sequence[DataWarning],
    progress: Progress = SILENT,
) -> RecipeResult:
    """Fit a model, have it delivered, and write its report.

    Parameters
    ----------
    backend : Backend
    table : TrainingTable
    settings : Settings
    deliver : callable
        Classifies with the model, and writes all outputs but the report.
    report : Path or None
    validation : Validation
    warnings : sequence of DataWarning
        The job's warnings, as a list that grows while it runs.
    progress : Progress
    """
    if report is None:
        model = fit(backend, table, settings, progress)
        return RecipeResult(model, deliver(model))
    # The slow part of the report comes before any output, so that a cancel leaves none.
    run = TrainingRun.of(backend, table, settings, validation, progress)
    model = run.model
    result = deliver(model)
    assessment = run.report(report_target(report, backend.inputs()), result, warnings)
    return RecipeResult(model, replace(result, paths=(*result.paths, report)), assessment)


def run_job(
    backend: Backend, path: Path, folder: Path | None = None, progress: Progress = SILENT
) -> RecipeResult:
    """Do all that a recipe says, with the outputs in `folder` or else in the recipe's own."""
    recipe = read_recipe(path)
    with spelled_by(Spelling()), noting() as warnings:
        table = tabulate(backend, recipe.training, progress)
        request = recipe.classification
        named = [request.layer, request.mask, request.grid, *request.rebinding.sources.values()]
        backend.protect([recipe.path, *named])
        layer = _layer_to_classify(recipe, table)
        outputs = _Outputs.checked(backend, recipe, folder or recipe.folder, layer)
        request = replace(request, layer=layer, output=outputs.main, survey=bool(outputs.report))

        def deliver(model: Model) -> Result:
            # Classifying is the step most likely to fail, so nothing is written before it.
            result = classify_job(backend, model, request, progress)
            written = outputs.write_the_rest(backend, table, model)
            return replace(result, paths=(*result.paths, *written))

        return learn_and_map(
            backend,
            table,
            recipe.settings,
            deliver,
            report=outputs.report,
            validation=recipe.validation,
            warnings=warnings,
            progress=progress,
        )


def _layer_to_classify(recipe: Recipe, table: TrainingTable) -> object:
    """Return the layer named, or for a model of features the training layer. None means a map."""
    request = recipe.classification
    if request.layer is not None:
        return request.layer
    is_raster_name = (recipe.output or "").lower().endswith(RASTER_SUFFIXES)
    wants_map = request.grid or request.cell_size or is_raster_name
    return recipe.training.layer if table.plan.per == "feature" and not wants_map else None


def _usual_name(backend: Backend, layer: object) -> str:
    if layer is None:
        return "classified.tif"
    data = backend.open(layer, "the layer")
    is_plain_table = isinstance(data, Layer) and not data.has_geometry
    return "classified.csv" if is_plain_table else "classified.gpkg"


@dataclass(frozen=True)
class _Outputs:
    """Where a recipe's outputs go."""

    main: FileReference
    tables: Sequence[tuple[FileReference, bool]]
    """Each knowledge table, and whether it is discretized."""
    rules: Path
    model: Path
    report: Path | None

    @staticmethod
    def checked(backend: Backend, recipe: Recipe, folder: Path, layer: object) -> "_Outputs":
        """Return the places, or raise before any work if one cannot be written."""
        inputs = backend.inputs()

        def place(name: str, suffixes: Sequence[str] = ()) -> FileReference:
            file = FileReference.parse(name)
            return check_output(replace(file, path=folder / file.path), suffixes, inputs)

        main = place(recipe.output or _usual_name(backend, layer))
        if layer is None:
            map_target(main)
        tables = [(place(name, LAYER_SUFFIXES), binned) for name, binned in recipe.tables.items()]
        return _Outputs(
            main=check_output(main, (), [file for file, _ in tables]),
            tables=tables,
            rules=place("rules.txt").path,
            model=place("model.json").path,
            report=report_target(place(recipe.report), inputs) if recipe.report else None,
        )

    def write_the_rest(self, backend: Backend, table: TrainingTable, model: Model) -> list[Path]:
        """Write the tables, the rules and the model, and return their paths."""
        for file, discretized in self.tables:
            write_table(backend, rows_to_write(table, discretized=discretized), file, table)
        write_text(self.rules, rules_text(model.rules) + "\n")
        save_model(model, self.model)
        return [*(file.path for file, _ in self.tables), self.rules, self.model]
