"""The `change` job: rules for each transition between two maps, and maps of their potential."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array, count_pairs, look_up
from ..core.classes import Classes
from ..core.column import Category, Column
from ..core.learn.settings import Settings
from ..core.metrics import auc
from ..core.predict.classifier import Classifier
from ..core.predict.score import STEPS
from ..core.rules.format import rules_text
from ..core.rules.rule import CategoryScale
from ..errors import InputError
from ..names import listing
from ..options import check_options, option, options_of, refuse_given
from ..present.summaries import percent, summary_text, table_text, without_nan
from ..progress import SILENT, Progress
from ..spatial.backend import Backend, RasterData
from ..spatial.evaluate import CellColumns
from ..spatial.grid import Window
from ..spatial.kinds import Band, ClassDistance
from ..spatial.masks import Mask
from ..spatial.raster.recoding import classes_of, in_codes_of, without_unclassified
from ..spatial.rows import Cells
from ..spatial.sources import as_raster
from ..spelling import option_name
from ..threads import map_threads
from .assess.folds import make_folds
from .assess.predictions import Predictions, cross_validate
from .model.file import save_model
from .model.fit import fit
from .model.map_grid import map_cells
from .model.model import Model
from .model.rebind import Binding, Rebinding, rebind
from .model.retabulate import retabulate
from .option_text import names_by_code
from .output.checks import check_output
from .output.contents import score_style
from .output.rasters import MapCells, map_target, write_maps
from .output.staging import write_text
from .table.build import TrainingTable, tabulate
from .table.cells import LabelRaster
from .table.request import Training

BEFORE = "before"
LEARNER_OPTIONS = ("beta", "min_support", "max_rules")
"""The options of `Settings` that have an effect on rules of change."""
NOT_FOR_DRIVERS = ("names", "per", "order", "presence", "background", "exclusion")
"""The options of `Training` that mean nothing for two maps."""
_FEWEST_CELLS, _MAX_TRANSITIONS, _MAX_DISTANCES = 20, 20, 10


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
    model: Model
    method: str
    transitions: list[dict[str, Any]]
    accuracy: float
    """Of the map in which each transition takes its highest potentials, at the rate of training."""
    no_change_accuracy: float
    figure_of_merit: float
    """Change that is rightly placed, over all that is observed or predicted. No change scores 0."""
    paths: dict[str, Path]

    def __repr__(self) -> str:
        lines = {
            "Judged": self.method,
            "Accuracy": f"{percent(self.accuracy)}, "
            f"against {percent(self.no_change_accuracy)} for no change",
            "Figure of merit": f"{percent(self.figure_of_merit)}, against 0% for no change",
        }
        return f"{table_text(self.transitions)}\n\n{summary_text(lines)}"

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("model", "paths")}


def _shared_legend(earlier: Classes, later: Classes, asked: Change) -> Classes:
    """Return the classes in whose codes both maps are read. With none, they share their codes."""
    if any(position is not None for position in earlier.positions_in(later)):
        return later.distinct()[0]
    if not asked.class_names and ((earlier and later) or earlier.numbered or later.numbered):
        raise InputError(
            f"the maps have other legends: the earlier has {listing(earlier.names) or 'no names'}, "
            f"and the later {listing(later.names) or 'no names'}; if a code means the same in "
            f"both, name the codes in {option_name('class_names')}"
        )
    return Classes()


def _cells_by_class(backend: Backend, raster: RasterData, progress: Progress) -> Counter[Category]:
    cells: Counter[Category] = Counter()
    for tally in LabelRaster(raster, Cells.of(backend, raster), None).count(progress):
        cells.update(tally)
    return cells


def _training(backend: Backend, asked: Change, progress: Progress) -> tuple[TrainingTable, Classes]:
    """Return the table, and the legend that both maps are read in."""
    before = as_raster(backend.open(asked.before, "the earlier map"), "the earlier map")
    after = as_raster(backend.open(asked.drivers.layer, "the later map"), "the later map")
    later = classes_of(without_unclassified(after))
    legend = _shared_legend(classes_of(without_unclassified(before)), later, asked)
    before = in_codes_of(before, legend, after.name)
    names = {**later.name_of, **classes_of(before).name_of, **asked.class_names}
    cells = _cells_by_class(backend, before, progress)
    # The later map would have no distance to a class that is gone.
    remaining = _cells_by_class(backend, in_codes_of(after, legend, after.name), progress)
    lasting = [label for label, _ in cells.most_common() if label in remaining]
    commonest = sorted(lasting[:_MAX_DISTANCES], key=float)
    titles = Classes.named(tuple(commonest), names).titles
    distances = [
        ClassDistance(f"to_{title}", BEFORE, value=(float(code),))
        for code, title in zip(commonest, titles, strict=True)
    ]
    training = replace(
        asked.drivers,
        attributes=[Band(BEFORE, BEFORE, categorical=True), *distances, *asked.drivers.attributes],
        sources={**asked.drivers.sources, BEFORE: asked.before},
        legends={BEFORE: legend},
    )
    rows = tabulate(backend, training, progress)
    table = rows.table.take(np.flatnonzero(~rows.table.columns[BEFORE].missing))
    positions = rows.legend.positions_in(legend)
    labels = [
        label if position is None else legend.labels[position]
        for label, position in zip(table.classes, positions, strict=True)
    ]
    # A class that has gone altogether is still one that cells changed from.
    decision = Column.coded(table.outcomes(), [*labels, *(table.columns[BEFORE].categories or ())])
    rows = replace(rows, table=replace(table, decision=decision), names=names)
    return rows, classes_of(before) if legend else legend


def _before(classes: tuple[Category, ...], columns: Mapping[str, Column]) -> Array:
    """The earlier class's position. One that the later map lacks gets a number past them all."""
    return np.minimum(CategoryScale(classes).bins(columns[BEFORE]), len(classes)).astype(np.intp)


def _rates(rows: TrainingTable) -> dict[tuple[int, int], float]:
    """For each transition that is common enough, the share of its class that took it."""
    size = len(rows.table.classes)
    counts = count_pairs(
        _before(rows.table.classes, rows.table.columns), rows.table.outcomes(), (size + 1, size)
    )
    pairs = [
        (a, b) for a in range(size) for b in range(size) if a != b and counts[a, b] >= _FEWEST_CELLS
    ]
    if not pairs:
        raise InputError(f"no transition has {_FEWEST_CELLS} cells; check that the maps differ")
    pairs = sorted(pairs, key=lambda pair: -counts[pair])[:_MAX_TRANSITIONS]
    return {pair: float(counts[pair] / counts[pair[0]].sum()) for pair in pairs}


def _judged(
    found: Predictions,
    before: Array,
    rates: Mapping[tuple[int, int], float],
    names: tuple[str, ...],
) -> dict[str, Any]:
    predicted, transitions = before.copy(), []
    # Equal potentials are taken in a seeded order, and not row by row.
    shuffled = np.random.RandomState(0).permutation(len(before))
    for (start, end), rate in rates.items():
        rows = shuffled[before[shuffled] == start]
        scores = np.where(found.scores[end][rows] > STEPS, -1, found.scores[end][rows])
        free = predicted[rows] == start
        taken = rows[free][np.argsort(-scores[free], kind="stable")[: round(rate * len(rows))]]
        predicted[taken], happened = end, found.truth[rows] == end
        transitions.append(
            {"from": names[start], "to": names[end], "rate": rate, "cells": len(rows)}
            | {"changed": int(happened.sum()), "auc": auc(happened, scores) if len(rows) else None}
            | {"predicted": len(taken), "hits": int((found.truth[taken] == end).sum())}
            | {"hits_by_chance": round(float(happened.mean()) * len(taken)) if len(rows) else 0}
        )
    moved, right = (found.truth != before) | (predicted != before), predicted == found.truth
    return {
        "transitions": without_nan(transitions),
        "accuracy": float(right.mean()),
        "no_change_accuracy": float((found.truth == before).mean()),
        "figure_of_merit": float(right[moved].sum() / max(moved.sum(), 1)),
    }


def _ramp_top(scores: Array) -> float:
    """Change is rare, so a ramp up to 1 would be pale all over."""
    high = np.quantile(np.append(scores[scores <= STEPS], 0), 0.995) / STEPS
    return max(float(f"{high:.2g}"), 0.01)


def _write_potential(
    backend: Backend,
    model: Model,
    bound: Binding,
    asked: Change,
    tops: Mapping[tuple[int, int], float],
    progress: Progress,
) -> dict[str, Path]:
    rules, cells = model.rules, map_cells(backend, model, bound)
    inside = None if asked.drivers.mask is None else Mask(backend, asked.drivers.mask).cells(cells)
    read, classifier = (
        MapCells(CellColumns(bound.attributes, cells, bound.sources), inside),
        Classifier(rules),
    )
    pairs = list(tops)
    scorers = {end: classifier.scorer(end) for _, end in pairs}
    styles = {"potential": score_style("Potential for any change", max(tops.values()))}
    for pair in pairs:
        start, end = (rules.legend.titles[code] for code in pair)
        words = "_to_".join(re.sub(r"\W+", "_", name) for name in (start, end))
        styles[words if words not in styles else f"{words}_{len(styles)}"] = score_style(
            f"Potential for {start} to {end}", tops[pair]
        )

    def work(window: Window) -> list[Array]:
        tile, skip = read(window)
        maps = np.full((len(styles), window.height * window.width), STEPS + 1, np.uint16)
        if tile:
            before = np.where(skip, -1, _before(rules.classes, tile.columns))
            bins = classifier.bins(tile.columns)
            maps[0, (before >= 0) & (before < len(rules.classes))] = 0
            for scores, (start, end) in zip(maps[1:], pairs, strict=True):
                rows = np.flatnonzero(before == start)
                scores[rows] = found = scorers[end]([codes[rows] for codes in bins])
                maps[0, rows] = np.minimum(maps[0, rows] + found * (found <= STEPS), STEPS)
        return [
            look_up(s.values, m).reshape(window.shape)
            for s, m in zip(styles.values(), maps, strict=True)
        ]

    windows, target = read.windows(cells.grid), map_target(asked.output)
    paths = write_maps(
        backend, cells.grid, target, styles, windows, map_threads(work, windows), progress
    )
    return dict(zip((style.title for style in styles.values()), paths, strict=True))


def _with_legend(model: Model, rows: TrainingTable, legend: Classes) -> Model:
    """Return the model with the classes' names in its rules, and the legend of its earlier map."""
    scales = dict(model.rules.scales)
    scale = scales[BEFORE]
    if rows.names and isinstance(scale, CategoryScale):
        scales[BEFORE] = replace(scale, labels=Classes.named(scale.categories, rows.names).titles)
    sources = {**model.sources, BEFORE: replace(model.sources[BEFORE], classes=legend)}
    return replace(model, rules=replace(model.rules, scales=scales), sources=sources)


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


def _refuse_misplaced(drivers: Training, settings: Settings) -> None:
    reason = "has no meaning for a model of change; leave it out"
    refuse_given(options_of(Training), {key: vars(drivers)[key] for key in NOT_FOR_DRIVERS}, reason)
    others = {key: value for key, value in vars(settings).items() if key not in LEARNER_OPTIONS}
    refuse_given(options_of(Settings), others, reason)


def change_job(
    backend: Backend, asked: Change, settings: Settings, progress: Progress = SILENT
) -> ChangeResult:
    """Learn the rules of change, judge them, and map the potential after the later map."""
    _refuse_misplaced(asked.drivers, settings)
    map_target(asked.output)
    files = [path for path in (asked.rules_file, asked.model_file) if path]
    for path in files:
        check_output(path, (), ())
    rows, legend = _training(backend, asked, progress)
    settings = replace(settings, given=BEFORE, balance=True)
    rates = _rates(rows)
    model = _with_legend(fit(rows, settings, progress), rows, legend)
    onward = rebind(
        backend, model, Rebinding(sources={BEFORE: asked.drivers.layer}, keep=tuple(model.sources))
    )
    classes, ends = model.rules.classes, sorted({end for _, end in rates})
    if asked.check is None:
        folds = make_folds(backend, rows)
        ((found, _),) = cross_validate(backend, rows, folds, [settings], ends, progress)
        found, tested = found.take(folds.fold >= 0), rows.table.take(folds.fold >= 0)
        method = f"by {folds.method}"
    else:
        third = Training(asked.check, mask=asked.drivers.mask, sample=10 * asked.drivers.sample)
        checked = retabulate(backend, model, onward, third, progress, reference=True)
        tested = checked.table
        found = Predictions.none(_observed(checked, model), ends)
        method = "on the change from the later map to the third"
        found.fill(slice(None), model.rules, tested.columns)
    before = _before(classes, tested.columns)
    judged = _judged(found, before, rates, model.rules.legend.titles)
    tops = {(start, end): _ramp_top(found.scores[end][before == start]) for start, end in rates}
    for path in files:
        check_output(path, (), backend.inputs())
    paths = _write_potential(backend, model, onward, asked, tops, progress)
    if asked.rules_file:
        write_text(asked.rules_file, rules_text(model.rules) + "\n")
    if asked.model_file:
        save_model(model, asked.model_file)
    return ChangeResult(model, method, **judged, paths=paths)
