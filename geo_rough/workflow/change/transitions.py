"""Transitions between classes: their rates, how well they are placed, and their potential."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, count_pairs, look_up
from ...core.column import Category, Column
from ...core.metrics import auc
from ...core.predict.classifier import Classifier
from ...core.predict.score import NO_SCORE, STEPS
from ...core.rough.table import KnowledgeTable
from ...core.rules.rule import CategoryScale
from ...errors import InputError
from ...present.summaries import without_nan
from ...progress import Progress
from ...spatial.backend import Backend
from ...spatial.evaluate import CellColumns
from ...spatial.grid import Window
from ...spatial.masks import Mask
from ...threads import map_threads
from ..assess.predictions import Predictions
from ..model.map_grid import map_cells
from ..model.model import Model
from ..model.rebind import Binding
from ..output.contents import MapStyle, score_style
from ..output.rasters import MapCells, map_target, write_maps

BEFORE = "before"
"""The name of the earlier map, as an attribute and as a source."""
_MIN_CELLS = 20
_MAX_TRANSITIONS = 20
_RAMP_QUANTILE = 0.995
_MIN_RAMP_TOP = 0.01


class Transition(NamedTuple):
    """A change from one class to another, by their positions."""

    start: int
    end: int


def earlier_classes(classes: tuple[Category, ...], columns: Mapping[str, Column]) -> Array:
    """Return the position of each row's earlier class. Any other gets a number past them all."""
    scale = CategoryScale(classes)
    return np.minimum(scale.bins(columns[BEFORE]), scale.unseen_bin).astype(np.intp)


def transition_rates(table: KnowledgeTable) -> dict[Transition, float]:
    """Return the share of its class that took each common transition, the commonest first."""
    size = len(table.classes)
    before = earlier_classes(table.classes, table.columns)
    counts = count_pairs(before, table.outcomes(), (size + 1, size))
    common = []
    for start in range(size):
        for end in range(size):
            if start != end and counts[start, end] >= _MIN_CELLS:
                common.append(Transition(start, end))
    if not common:
        raise InputError(f"no transition has {_MIN_CELLS} cells; check that the maps differ")
    common.sort(key=lambda transition: -counts[transition])
    return {
        transition: float(counts[transition] / counts[transition.start].sum())
        for transition in common[:_MAX_TRANSITIONS]
    }


def judge(
    predictions: Predictions,
    before: Array,
    rates: Mapping[Transition, float],
    names: Sequence[str],
) -> dict[str, Any]:
    """Let each transition take its highest potentials at its rate, and measure the outcome.

    Parameters
    ----------
    predictions : Predictions
        Each row's later class, and its scores for the classes that transitions end in.
    before : ndarray
        Each row's earlier class.
    rates : mapping of Transition to float
        The earlier of two transitions has the first choice of rows.
    names : sequence of str
        The name of each class.
    """
    truth = predictions.truth
    predicted = before.copy()
    # Equal potentials are taken in a seeded order, and not row by row.
    shuffled = np.random.RandomState(0).permutation(len(before))
    records = []
    for (start, end), rate in rates.items():
        rows = shuffled[before[shuffled] == start]
        ranks = predictions.ranks(end)[rows]
        is_free = predicted[rows] == start
        likeliest_first = rows[is_free][np.argsort(-ranks[is_free], kind="stable")]
        taken = likeliest_first[: round(rate * len(rows))]
        predicted[taken] = end
        happened = truth[rows] == end
        record = {
            "from": names[start],
            "to": names[end],
            "rate": rate,
            "cells": len(rows),
            "changed": int(happened.sum()),
            "auc": auc(happened, ranks) if len(rows) else None,
            "predicted": len(taken),
            "hits": int((truth[taken] == end).sum()),
            "hits_by_chance": round(float(happened.mean()) * len(taken)) if len(rows) else 0,
        }
        records.append(record)
    is_right = predicted == truth
    changes_in_either = (truth != before) | (predicted != before)
    figure_of_merit = is_right[changes_in_either].sum() / max(changes_in_either.sum(), 1)
    return {
        "transitions": without_nan(records),
        "accuracy": float(is_right.mean()),
        "no_change_accuracy": float((truth == before).mean()),
        "figure_of_merit": float(figure_of_merit),
    }


def ramp_top(scores: Array) -> float:
    """Return where a colour ramp is to end. Change is rare, so one up to 1 would be all pale."""
    # The 0 keeps the quantile defined where no row has a score.
    known = np.append(scores[scores != NO_SCORE], 0)
    high = np.quantile(known, _RAMP_QUANTILE) / STEPS
    return max(float(f"{high:.2g}"), _MIN_RAMP_TOP)


def write_potential(
    backend: Backend,
    model: Model,
    bound: Binding,
    mask: object,
    ramp_tops: Mapping[Transition, float],
    output: object,
    progress: Progress,
) -> dict[str, Path]:
    """Map the potential for any change, and for each transition. Return the paths by title."""
    rules = model.rules
    cells = map_cells(backend, model, bound)
    inside = None if mask is None else Mask(backend, mask).cells(cells)
    read = MapCells(CellColumns(bound.attributes, cells, bound.sources), inside)
    classifier = Classifier(rules)
    scorers = {end: classifier.scorer(end) for _, end in ramp_tops}
    styles = _styles(ramp_tops, rules.legend.titles)

    def maps_of(window: Window) -> list[Array]:
        tile, skip = read(window)
        maps = np.full((len(styles), window.height * window.width), NO_SCORE, np.uint16)
        if tile:
            no_class = len(rules.classes)
            before = np.where(skip, no_class, earlier_classes(rules.classes, tile.columns))
            bins = classifier.bins(tile.columns)
            any_change = maps[0]
            any_change[before != no_class] = 0
            for potential, (start, end) in zip(maps[1:], ramp_tops, strict=True):
                rows = np.flatnonzero(before == start)
                scores = scorers[end]([codes[rows] for codes in bins])
                potential[rows] = scores
                total = any_change[rows] + np.where(scores == NO_SCORE, 0, scores)
                any_change[rows] = np.minimum(total, STEPS)
        return [
            look_up(style.values, potential).reshape(window.shape)
            for style, potential in zip(styles.values(), maps, strict=True)
        ]

    windows = read.windows(cells.grid)
    target = map_target(output)
    tiles = map_threads(maps_of, windows)
    paths = write_maps(backend, cells.grid, target, styles, windows, tiles, progress)
    return {style.title: path for style, path in zip(styles.values(), paths, strict=True)}


def _styles(ramp_tops: Mapping[Transition, float], names: Sequence[str]) -> dict[str, MapStyle]:
    """Return the style of each map, by the ending of its file's name."""
    styles = {"potential": score_style("Potential for any change", max(ramp_tops.values()))}
    for (start, end), top in ramp_tops.items():
        ending = "_to_".join(re.sub(r"\W+", "_", names[code]) for code in (start, end))
        if ending in styles:
            ending = f"{ending}_{len(styles)}"
        styles[ending] = score_style(f"Potential for {names[start]} to {names[end]}", top)
    return styles
