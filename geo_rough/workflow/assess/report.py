"""What goes into the report of a job."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.learn.importance import weigh_attributes
from ...core.learn.settings import Settings
from ...core.rough.dominance import MAX_OBJECTS
from ...errors import DataWarning, also_listening, note, silenced
from ...present.pages import report_html
from ...progress import Progress
from ...spatial.backend import Backend
from ..analyze.ordered import dominance_of, union_rows
from ..analyze.summary import class_rows
from ..classify.result import Result
from ..folds.groups import TooFewError
from ..model.fit import fit_on
from ..model.model import Model
from ..output.checks import check_output
from ..output.staging import write_text
from ..table.build import TrainingTable
from .result import Assessment, Records
from .validate import CrossValidator, Validation

_MAX_COMPARED = MAX_OBJECTS // 5
"""The most rows whose dominance is worked out just for a report."""
_SHOWN_OF_A_CLASS = ("class", "rows", "lower", "upper", "boundary", "accuracy", "kind")


@contextmanager
def noting() -> Iterator[list[DataWarning]]:
    """Keep a job's notes and warnings for its report, as they are passed on."""
    warnings: list[DataWarning] = []
    with also_listening(warnings.append):
        yield warnings


def report_target(output: object, inputs: Sequence[object]) -> Path:
    """Return the path of a report, if one may be written there."""
    return check_output(output, (".html", ".htm"), inputs).path


def theory_of(
    training_table: TrainingTable, model: Model, settings: Settings, progress: Progress
) -> dict[str, Any]:
    """Return each attribute's worth, and the approximations of the classes or of their unions."""
    beta = model.rules.beta
    selection = model.record.selection
    with silenced():
        task = training_table.task(settings, progress)
        reduction = weigh_attributes(training_table.table, model.reduct, selection, task)
        if model.rules.deciding.ordered:
            approximations = _unions(training_table, settings, beta, progress)
        else:
            rows = class_rows(reduction.coarse, beta, training_table.names)
            approximations = [{key: row[key] for key in _SHOWN_OF_A_CLASS} for row in rows]
    scales = model.rules.scales
    rules_using: Counter[str] = Counter()
    for rule in model.rules:
        tested = [condition.attribute for condition in rule.conditions]
        rules_using.update({band for name in tested for band in scales[name].pair or (name,)})
    worth = []
    for row in reduction.worth:
        folds = "" if row.folds is None else row.folds
        worth.append(asdict(row) | {"folds": folds, "rules": rules_using[row.attribute]})
    return {"worth": worth, "approximations": approximations, "selection": selection}


def _unions(
    training_table: TrainingTable, settings: Settings, beta: float, progress: Progress
) -> Records:
    if len(training_table.table) > _MAX_COMPARED:
        return []
    _, dominance = dominance_of(training_table, settings.gain, settings.cost, beta, progress)
    return union_rows(dominance, training_table)


def write_report(
    target: Path,
    title: str,
    model: Model | None,
    assessment: Assessment | None,
    mapped: Result | None,
    warnings: Sequence[DataWarning],
    theory: Mapping[str, Any] | None = None,
) -> None:
    """Write one HTML page, with a section for each of the parts that are given."""
    page = report_html(
        title=title,
        summary=model.summary_lines() if model else {},
        rules=model.rules if model else None,
        result=vars(mapped) if mapped else None,
        assessment=assessment.to_dict() if assessment else None,
        dropped=model.record.dropped if model else {},
        left_out=model.record.left_out if model else {},
        told=warnings,
        **(theory or {}),
    )
    write_text(target, page)


@dataclass(frozen=True)
class TrainingRun:
    """All of a report that follows from the training data, and so does not wait for the map."""

    model: Model
    assess: Callable[[Result | None], Assessment] | None
    """What completes the assessment, given the map. It is None if there were too few rows."""
    theory: Mapping[str, Any]

    @staticmethod
    def of(
        backend: Backend,
        rows: TrainingTable,
        settings: Settings,
        validation: Validation,
        progress: Progress,
    ) -> "TrainingRun":
        """Learn a model, cross-validate its rows if they are enough, and analyze them."""
        try:
            validator = CrossValidator(backend, rows, settings, validation, progress)
        except TooFewError as error:
            model = fit_on(None, rows, settings, progress).model
            assess = None
            note(f"the map is not assessed: {error}")
        else:
            model = validator.fitted.model
            assess = validator.validate()
        return TrainingRun(model, assess, theory_of(rows, model, settings, progress))

    def report(
        self, target: Path, mapped: Result, warnings: Sequence[DataWarning]
    ) -> Assessment | None:
        """Write the report of a finished map, and return its assessment if there is one."""
        assessment = self.assess(mapped) if self.assess else None
        title = f"{self.model.target}: the map, its rules and their assessment"
        write_report(target, title, self.model, assessment, mapped, warnings, self.theory)
        return assessment
