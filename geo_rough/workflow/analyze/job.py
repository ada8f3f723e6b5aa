"""The `analyze` job."""

from dataclasses import dataclass
from pathlib import Path

from ...core.column import Category
from ...errors import InputError
from ...options import check_options, option
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spelling import option_name
from ..spreading import Spread
from ..table.build import TrainingTable, table_of
from ..table.census import census
from ..table.request import Training
from .maps import GranuleRegions, write_approximations
from .ordered import OrderedAnalysis
from .summary import Analysis, Questions, analyze


@dataclass(frozen=True)
class ApproximationMap:
    """Where to map the approximations, and of which class."""

    output: object = None
    label: Category | None = option(
        None, "One class", "The one class to map. By default all are mapped.", metavar="CLASS"
    )

    def __post_init__(self) -> None:
        check_options(self)


def analyze_job(
    backend: Backend,
    training: Training | TrainingTable,
    questions: Questions,
    mapping: ApproximationMap | None = None,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> tuple[Analysis | OrderedAnalysis, list[Path]]:
    """Return what rough-set theory says of a table, and the paths of any maps that were written."""
    mapping = mapping or ApproximationMap()
    if mapping.output is not None and questions.criteria:
        raise InputError("with criteria, map the bounds by learning rules and classifying")
    if mapping.output is None and mapping.label is not None:
        raise InputError(
            f"{option_name('label')} chooses what to map, so it needs {option_name('output')}"
        )
    table = table_of(backend, training, progress)
    if questions.all_cells or spread:
        table = census(backend, table, progress, spread)
    analysis = analyze(table, questions, progress)
    if mapping.output is None:
        return analysis, []
    regions = GranuleRegions(table, mapping.label, questions.beta)
    return analysis, write_approximations(backend, table, regions, mapping.output, progress)
