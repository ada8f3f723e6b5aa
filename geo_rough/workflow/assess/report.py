"""What goes into the report of a job."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...core.learn.importance import reduce_attributes
from ...core.learn.settings import Settings
from ...core.rough.dominance import MAX_OBJECTS
from ...core.rules.scales import conditions_by_attribute
from ...errors import DataWarning, also_listening, note, silenced
from ...present.pages import report_html
from ...progress import Progress
from ...spatial.backend import Backend
from ..analyze.ordered import dominance_of, union_rows
from ..analyze.summary import class_rows
from ..classify.result import Result
from ..model.model import Model
from ..output.checks import check_output
from ..output.staging import write_text
from ..table.build import TrainingTable
from .folds import TooFewError
from .result import Assessment
from .validate import Validation, validated

_MAX_COMPARED = MAX_OBJECTS // 5


@contextmanager
def noting() -> Iterator[list[DataWarning]]:
    """A job's notes and warnings, kept for its report as they are passed on."""
    told: list[DataWarning] = []
    with also_listening(told.append):
        yield told


def report_target(output: object, inputs: Sequence[object]) -> Path:
    return check_output(output, (".html", ".htm"), inputs).path


def theory_of(
    tabulated: TrainingTable, model: Model, settings: Settings, progress: Progress
) -> dict[str, Any]:
    with silenced():
        found = reduce_attributes(
            tabulated.table,
            bins=tabulated.bins,
            weights=tabulated.weights,
            reduct=model.reduct,
            progress=progress,
        )
        beta = model.rules.beta
        if model.rules.decider != "dominance":
            shown = ("class", "rows", "lower", "upper", "boundary", "accuracy", "kind")
            rows = class_rows(found.coarse, beta, tabulated.names)
            approximations = [{key: row[key] for key in shown} for row in rows]
        elif len(tabulated.table) <= _MAX_COMPARED:
            dominance = dominance_of(tabulated, settings.gain, settings.cost, beta, progress)[1]
            approximations = union_rows(dominance, tabulated)
        else:
            approximations = []
    uses = {
        name: sum(any(c.attribute == name for c in r.conditions) for r in model.rules)
        for name in conditions_by_attribute(model.rules)
    }
    worth = [asdict(each) | {"rules": uses.get(each.attribute, 0)} for each in found.worth]
    return {"worth": worth, "approximations": approximations}


def write_report(
    target: Path,
    title: str,
    model: Model | None,
    assessment: Assessment | None,
    mapped: Result | None,
    told: Sequence[DataWarning],
    theory: Mapping[str, Any] | None = None,
) -> None:
    page = report_html(
        title=title,
        summary=model.summary_lines() if model else {},
        rules=model.rules if model else None,
        result=mapped and vars(mapped),
        assessment=assessment and assessment.to_dict(),
        dropped=model.record.dropped if model else {},
        left_out=model.record.left_out if model else {},
        told=told,
        **(theory or {}),
    )
    write_text(target, page)


@dataclass(frozen=True)
class TrainingRun:
    """All of a report that follows from the training data, and so does not wait for the map."""

    model: Model
    assess: Callable[[Result | None], Assessment] | None
    theory: Mapping[str, Any]

    @staticmethod
    def of(
        backend: Backend,
        rows: TrainingTable,
        model: Model,
        settings: Settings,
        asked: Validation,
        progress: Progress,
    ) -> "TrainingRun":
        assess = None
        try:
            assess = validated(backend, rows, settings, asked, progress)
        except TooFewError as error:
            note(f"the map is not assessed: {error}")
        return TrainingRun(model, assess, theory_of(rows, model, settings, progress))

    def report(
        self, target: Path, mapped: Result, told: Sequence[DataWarning]
    ) -> Assessment | None:
        found = self.assess(mapped) if self.assess else None
        title = f"{self.model.target}: the map, its rules and their assessment"
        write_report(target, title, self.model, found, mapped, told, self.theory)
        return found
