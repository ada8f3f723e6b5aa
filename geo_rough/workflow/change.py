"""The `change` job: rules for each transition between two maps, and maps of their potential."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.classifier import Classifier
from ..core.columns import Array, Category, Column, count_pairs, look_up, spell
from ..core.measures import auc
from ..core.rules import CategoryScale
from ..core.scoring import STEPS
from ..core.settings import Settings
from ..errors import InputError
from ..present.summaries import percent, summary_text, table_text, without_nan
from ..progress import SILENT, Progress, map_threads
from ..spatial.backend import Backend
from ..spatial.evaluate import CellColumns
from ..spatial.grid import Window
from ..spatial.kinds import Band, ClassDistance
from ..spatial.masks import Mask
from ..spatial.placed import Cells
from ..spatial.sources import as_raster
from .finished_map import raster_names
from .fit import fit
from .folds import make_folds
from .grids import map_cells
from .map_writer import MapCells, map_target, write_maps
from .maps import score_style
from .model import Model
from .predictions import Predictions, cross_validate
from .rebinding import Bound, Rebinding, rebind
from .retabulate import retabulate
from .tabulate import Tabulated, tabulate
from .training import Training
from .training_cells import LabelRaster

BEFORE = "before"
_FEWEST_CELLS, _MOST_TRANSITIONS, _MOST_DISTANCES = 20, 20, 10


@dataclass(frozen=True)
class Change:
    before: object
    drivers: Training
    """Its layer is the later map, and its attributes are the drivers."""
    output: object
    check: object = None
    """A third map, of a still later date."""
    names: Mapping[Category, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Changed:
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


def _training(backend: Backend, asked: Change, progress: Progress) -> Tabulated:
    raster = as_raster(backend.open(asked.before, "the earlier map"), "the earlier map")
    as_raster(backend.open(asked.drivers.layer, "the later map"), "the later map")
    cells: dict[Category, int] = {}
    for tally in LabelRaster(raster, Cells.of(backend, raster), None).count(progress):
        cells |= {label: cells.get(label, 0) + count for label, count in tally.items()}
    names: dict[Category, str] = {**raster_names(asked.before), **asked.names}  # type: ignore[dict-item]
    commonest = sorted(sorted(cells, key=lambda label: -cells[label])[:_MOST_DISTANCES], key=float)
    attributes = [
        Band(BEFORE, BEFORE, categorical=True),
        *(
            ClassDistance(f"to_{names.get(c, spell(c))}", BEFORE, value=(float(c),))
            for c in commonest
        ),
        *asked.drivers.attributes,
    ]
    sources = {**asked.drivers.sources, BEFORE: asked.before}
    rows = tabulate(
        backend, replace(asked.drivers, attributes=attributes, sources=sources), progress
    )
    known = np.flatnonzero(~rows.table.columns[BEFORE].missing)
    named = {label: names.get(label, spell(label)) for label in rows.table.classes} if names else {}
    return replace(rows, table=rows.table.take(known), names=named)


def _before(classes: tuple[Category, ...], columns: Mapping[str, Column]) -> Array:
    """The earlier class's position. One that the later map lacks gets a number past them all."""
    return np.minimum(CategoryScale(classes).bins(columns[BEFORE]), len(classes)).astype(np.intp)


def _rates(rows: Tabulated) -> dict[tuple[int, int], float]:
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
    pairs = sorted(pairs, key=lambda pair: -counts[pair])[:_MOST_TRANSITIONS]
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
    bound: Bound,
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
        start, end = (rules.class_names[code] for code in pair)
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


def model_change(
    backend: Backend, asked: Change, settings: Settings, progress: Progress = SILENT
) -> Changed:
    """The potentials are for the time after the later map."""
    map_target(asked.output)
    rows, settings = (
        _training(backend, asked, progress),
        replace(settings, given=BEFORE, balance=True),
    )
    rates, model = _rates(rows), fit(rows, settings, progress)
    scale = model.rules.scales[BEFORE]
    if rows.names and isinstance(scale, CategoryScale):
        labels = tuple(rows.names.get(code, spell(code)) for code in scale.categories)
        scales = {**model.rules.scales, BEFORE: replace(scale, labels=labels)}
        model = replace(model, rules=replace(model.rules, scales=scales))
    onward = rebind(
        backend, model, Rebinding({BEFORE: asked.drivers.layer}, keep=list(model.sources))
    )
    classes, ends = model.rules.classes, sorted({end for _, end in rates})
    if asked.check is None:
        folds = make_folds(backend, rows)
        ((found, _),) = cross_validate(backend, rows, folds, [settings], ends, progress)
        found, tested = found.take(folds.fold >= 0), rows.table.take(folds.fold >= 0)
        method = f"by {folds.method}"
    else:
        third = Training(asked.check, mask=asked.drivers.mask, sample=10 * asked.drivers.sample)
        tested = retabulate(backend, model, onward, third, progress, reference=True).table
        truth = CategoryScale(classes).bins(tested.decision or Column(np.zeros(0)))
        found, method = (
            Predictions.none(truth, ends),
            "on the change from the later map to the third",
        )
        found.fill(slice(None), model.rules, tested.columns)
    before = _before(classes, tested.columns)
    judged = _judged(found, before, rates, model.rules.class_names)
    tops = {(start, end): _ramp_top(found.scores[end][before == start]) for start, end in rates}
    paths = _write_potential(backend, model, onward, asked, tops, progress)
    return Changed(model, method, **judged, paths=paths)
