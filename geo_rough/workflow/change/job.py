"""The `change` job: rules for each transition between two maps, and maps of their potential."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.column import Category, Column
from ...core.learn.settings import Settings
from ...core.rough.table import KnowledgeTable
from ...core.rules.format import rules_text
from ...core.rules.rule import CategoryScale
from ...errors import InputError
from ...names import listing
from ...options import check_options, option, options_of, refuse_given
from ...present.summaries import percent, summary_text, table_text
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, RasterData
from ...spatial.kinds import Band, ClassDistance
from ...spatial.raster.recoding import classes_of, in_codes_of, without_unclassified
from ...spatial.rows import Cells
from ...spatial.sources import as_raster
from ...spelling import option_name
from ..assess.predictions import Predictions, cross_validate, learning_afresh
from ..folds.groups import make_folds
from ..folds.leakage import holdout_of
from ..model.file import save_model
from ..model.fit import fit
from ..model.model import Model
from ..model.rebind import Binding, Rebinding, rebind
from ..model.retabulate import retabulate
from ..option_text import names_by_code
from ..output.checks import check_output
from ..output.rasters import map_target
from ..output.staging import write_text
from ..table.build import TrainingTable, tabulate
from ..table.cells import LabelRaster
from ..table.request import Training
from .transitions import (
    BEFORE,
    earlier_classes,
    judge,
    ramp_top,
    transition_rates,
    write_potential,
)

LEARNER_OPTIONS = ("beta", "min_support", "max_rules")
"""The options of `Settings` that have an effect on rules of change."""
NOT_FOR_DRIVERS = ("names", "per", "order", "presence", "background", "exclusion")
"""The options of `Training` that mean nothing for two maps."""
_MAX_DISTANCES = 10
"""The distance to each of so many classes, the commonest, is a driver."""
_CHECKED_SAMPLES = 10
"""A third map is checked on so many times the cells of training."""


@dataclass(frozen=True)
class Change:
    """Two maps, what may drive the change between them, and where the results go."""

    before: object
    drivers: Training
    """Its layer is the later map, and its attributes are the drivers."""
    output: object
    """The map of potential."""
    rules_file: Path | None = None
    model_file: Path | None = None

    check: Any = option(
        None,
        "A third map, to judge by",
        "A map of a still later date, to judge by.",
        metavar="MAP",
        is_data=True,
    )
    class_names: dict[Category, str] = option(
        {},
        "Names of the classes",
        "A name for a class's code, in the rules and the maps.",
        metavar="CODE=NAME",
        parse=names_by_code,
    )

    def __post_init__(self) -> None:
        check_options(self)


@dataclass(frozen=True, repr=False)
class ChangeResult:
    """Rules of land-use change, how well they place it, and the maps of its potential.

    The rules are judged by a map in which each transition takes its highest potentials, at the
    rate that it had in training. Printing the result gives its figures as text.

    Attributes
    ----------
    model : Model
        The rules. Each starts from a class of the earlier map, the attribute ``before``.
    method : str
        How they were judged: by cross-validation, or on a third map.
    transitions : list of dict
        For each transition ``from`` a class ``to`` another: its ``rate`` in training, the
        ``cells`` of the first class that were judged, how many of those ``changed`` in this way,
        the ``auc`` of its potential, how many were ``predicted`` to change, the ``hits`` among
        those, and the ``hits_by_chance`` of as many random cells.
    accuracy : float
        The share of the cells whose later class is predicted rightly.
    no_change_accuracy : float
        The accuracy of saying that nothing changes.
    figure_of_merit : float
        The change that is rightly placed, over all that is observed or predicted. Saying that
        nothing changes scores 0.
    paths : dict of str to Path
        The maps of potential, by title.

    Examples
    --------
    >>> import tempfile
    >>> import geo_rough as gr
    >>> maps = "sample_layers/true_cover.tif", "sample_layers/later_cover.tif"
    >>> drivers = [gr.Distance("road", "sample_layers/roads.gpkg")]
    >>> names = {1: "built", 2: "cropland", 3: "forest", 4: "grassland"}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     output = f"{folder}/next.tif"
    ...     result = gr.change(*maps, drivers, class_names=names, sample=4000, output=output)
    >>> commonest = result.transitions[0]
    >>> commonest["from"], commonest["to"]
    ('cropland', 'built')
    >>> commonest["hits"] > commonest["hits_by_chance"]
    True
    >>> result.paths["Potential for cropland to built"].name
    'next_cropland_to_built.tif'
    """

    model: Model
    method: str
    transitions: list[dict[str, Any]]
    accuracy: float
    no_change_accuracy: float
    figure_of_merit: float
    paths: dict[str, Path]

    def __repr__(self) -> str:
        no_change = percent(self.no_change_accuracy)
        lines = {
            "Judged": self.method,
            "Accuracy": f"{percent(self.accuracy)}, against {no_change} for no change",
            "Figure of merit": f"{percent(self.figure_of_merit)}, against 0% for no change",
        }
        return f"{table_text(self.transitions)}\n\n{summary_text(lines)}"

    def to_dict(self) -> dict[str, Any]:
        """Return the measures as plain data, which can be written as JSON.

        Returns
        -------
        dict
            Every attribute but `model` and `paths`, by name.

        Examples
        --------
        >>> import tempfile
        >>> import geo_rough as gr
        >>> maps = "sample_layers/true_cover.tif", "sample_layers/later_cover.tif"
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result = gr.change(*maps, sample=2000, output=f"{folder}/next.tif")
        >>> list(result.to_dict())
        ['method', 'transitions', 'accuracy', 'no_change_accuracy', 'figure_of_merit']
        """
        return {key: value for key, value in vars(self).items() if key not in ("model", "paths")}


def change_job(
    backend: Backend, asked: Change, settings: Settings, progress: Progress = SILENT
) -> ChangeResult:
    """Learn the rules of change, judge them, and map the potential after the later map."""
    _refuse_misplaced(asked.drivers, settings)
    map_target(asked.output)
    files = [path for path in (asked.rules_file, asked.model_file) if path]
    for path in files:
        check_output(path, (), ())

    rows, legend = _training_table(backend, asked, progress)
    settings = replace(settings, given=BEFORE, balance=True)
    rates = transition_rates(rows.table)
    model = _with_legend(fit(backend, rows, settings, progress), rows, legend)
    to_later_map = Rebinding(sources={BEFORE: asked.drivers.layer}, keep=tuple(model.sources))
    onward = rebind(backend, model, to_later_map)

    ends = sorted({transition.end for transition in rates})
    if asked.check is None:
        trial = _by_cross_validation(backend, rows, settings, ends, progress)
    else:
        trial = _on_third_map(backend, model, onward, asked, ends, progress)
    before = earlier_classes(model.rules.classes, trial.table.columns)
    measures = judge(trial.predictions, before, rates, model.rules.legend.titles)
    ramp_tops = {
        transition: ramp_top(trial.predictions.scores[transition.end][before == transition.start])
        for transition in rates
    }

    # Only now is it known which files lie behind the inputs.
    for path in files:
        check_output(path, (), backend.inputs())
    mask = asked.drivers.mask
    paths = write_potential(backend, model, onward, mask, ramp_tops, asked.output, progress)
    if asked.rules_file:
        write_text(asked.rules_file, rules_text(model.rules) + "\n")
    if asked.model_file:
        save_model(model, asked.model_file)
    return ChangeResult(model, trial.method, **measures, paths=paths)


def _refuse_misplaced(drivers: Training, settings: Settings) -> None:
    reason = "has no meaning for a model of change; leave it out"
    of_drivers = {key: getattr(drivers, key) for key in NOT_FOR_DRIVERS}
    refuse_given(options_of(Training), of_drivers, reason)
    of_learner = {key: value for key, value in vars(settings).items() if key not in LEARNER_OPTIONS}
    refuse_given(options_of(Settings), of_learner, reason)


def _training_table(
    backend: Backend, change: Change, progress: Progress
) -> tuple[TrainingTable, Classes]:
    """Return the table of the two maps, and the legend that both are read in."""
    drivers = change.drivers
    before = as_raster(backend.open(change.before, "the earlier map"), "the earlier map")
    after = as_raster(backend.open(drivers.layer, "the later map"), "the later map")
    later = classes_of(without_unclassified(after))
    legend = _shared_legend(classes_of(without_unclassified(before)), later, change)
    before = in_codes_of(before, legend, after.name)
    names = {**later.name_of, **classes_of(before).name_of, **change.class_names}
    cells_before = _cells_by_class(backend, before, progress)
    cells_after = _cells_by_class(backend, in_codes_of(after, legend, after.name), progress)
    training = replace(
        drivers,
        attributes=[
            Band(BEFORE, BEFORE, categorical=True),
            *_class_distances(cells_before, cells_after, names),
            *drivers.attributes,
        ],
        sources={**drivers.sources, BEFORE: change.before},
        legends={BEFORE: legend},
    )
    rows = tabulate(backend, training, progress)
    rows = replace(rows, table=_in_legend(rows, legend), names=names)
    return rows, classes_of(before) if legend else legend


def _shared_legend(earlier: Classes, later: Classes, change: Change) -> Classes:
    """Return the classes in whose codes both maps are read. With none, they share their codes."""
    if any(position is not None for position in earlier.positions_in(later)):
        distinct, _ = later.distinct()
        return distinct
    codes_may_differ = (earlier and later) or earlier.numbered or later.numbered
    if codes_may_differ and not change.class_names:
        raise InputError(
            f"the maps have other legends: the earlier has {listing(earlier.names) or 'no names'}, "
            f"and the later {listing(later.names) or 'no names'}; if a code means the same in "
            f"both, name the codes in {option_name('class_names')}"
        )
    return Classes()


def _cells_by_class(backend: Backend, raster: RasterData, progress: Progress) -> Counter[Category]:
    return LabelRaster(raster, Cells.of(backend, raster), None).totals(progress)


def _class_distances(
    cells_before: Counter[Category], cells_after: Counter[Category], names: Mapping[Category, str]
) -> list[ClassDistance]:
    """Return the distances to the commonest classes of the earlier map."""
    # The later map would have no distance to a class that is gone.
    remaining = [code for code, _ in cells_before.most_common() if code in cells_after]
    codes = tuple(sorted(remaining[:_MAX_DISTANCES], key=float))
    titles = Classes.named(codes, names).titles
    return [
        ClassDistance(f"to_{title}", BEFORE, value=(float(code),))
        for code, title in zip(codes, titles, strict=True)
    ]


def _in_legend(rows: TrainingTable, legend: Classes) -> KnowledgeTable:
    """Return the rows that have an earlier class, with their later one in the legend's codes."""
    table = rows.table.take(np.flatnonzero(~rows.table.columns[BEFORE].missing))
    positions = rows.legend.positions_in(legend)
    later = [
        label if position is None else legend.labels[position]
        for label, position in zip(table.classes, positions, strict=True)
    ]
    # A class that has gone altogether is still one that cells changed from.
    earlier = table.columns[BEFORE].categories or ()
    return replace(table, decision=Column.coded(table.outcomes(), [*later, *earlier]))


def _with_legend(model: Model, rows: TrainingTable, legend: Classes) -> Model:
    """Return the model with the classes' names in its rules, and the legend of its earlier map."""
    scales = dict(model.rules.scales)
    scale = scales[BEFORE]
    if rows.names and isinstance(scale, CategoryScale):
        scales[BEFORE] = replace(scale, labels=Classes.named(scale.categories, rows.names).titles)
    sources = {**model.sources, BEFORE: replace(model.sources[BEFORE], classes=legend)}
    return replace(model, rules=replace(model.rules, scales=scales), sources=sources)


@dataclass(frozen=True)
class _Trial:
    """Rows that the rules did not learn from, and what they predict for those."""

    table: KnowledgeTable
    predictions: Predictions
    method: str


def _by_cross_validation(
    backend: Backend, rows: TrainingTable, settings: Settings, ends: list[int], progress: Progress
) -> _Trial:
    folds = make_folds(backend, rows)
    holdout = holdout_of(backend, rows, folds)
    rules_of = learning_afresh(holdout, rows.task(settings, progress))
    predictions, _ = cross_validate(rows.table, holdout, rules_of, ends, progress)
    tested = folds.tested
    return _Trial(rows.table.take(tested), predictions.take(tested), f"by {folds.method}")


def _on_third_map(
    backend: Backend,
    model: Model,
    onward: Binding,
    change: Change,
    ends: list[int],
    progress: Progress,
) -> _Trial:
    drivers = change.drivers
    labels = Training(change.check, mask=drivers.mask, sample=_CHECKED_SAMPLES * drivers.sample)
    third = retabulate(backend, model, onward, labels, progress, reference=True)
    predictions = Predictions.of(_observed(third, model), ends, model.rules, third.table.columns)
    return _Trial(third.table, predictions, "on the change from the later map to the third")


def _observed(third: TrainingTable, model: Model) -> Array:
    """Return the third map's classes as the model's positions. Any others lie past them all."""
    legend = model.sources[BEFORE].classes or Classes()
    own = third.legend if legend and third.names else Classes(third.table.classes)
    known = Classes.named(model.rules.classes, legend.name_of, numbered=legend.numbered)
    positions = own.positions_in(known)
    if all(position is None for position in positions):
        raise InputError(
            f"the third map has another legend: its classes are {listing(own.names)}, but the "
            f"others' are {listing(known.names)}; give them the same names"
        )
    recode = [len(known) if position is None else position for position in positions]
    return np.asarray(np.array(recode)[third.table.outcomes()])
