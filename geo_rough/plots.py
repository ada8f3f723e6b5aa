"""Plots for notebooks. Each draws on `ax`, or else on a new figure, and gives the axes."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

try:
    from matplotlib import patches, pyplot
except ImportError as error:
    raise ImportError("plots need matplotlib: install geo-rough with its extra, [plot]") from error

from .adapters.backend import GeoBackend
from .api.arguments import ModelOrPath, model_in
from .core.rules.rule import RuleSet
from .errors import InputError
from .names import find_name
from .present.legends import Entry, class_entries
from .present.qml import hex_colour
from .progress import SILENT
from .workflow.assess.result import Assessment
from .workflow.assess.validate import survey
from .workflow.classify.request import Classification


def _axes(ax: Any, across: str, up: str) -> Any:
    ax = ax or pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=across, ylabel=up)
    return ax


def _plain(text: str) -> str:
    """matplotlib reads what lies between two $ as mathematics."""
    return text.replace("$", r"\$")


def _legend(ax: Any, entries: Sequence[Entry]) -> None:
    handles = [patches.Patch(color=hex_colour(each.colour)) for each in entries]
    ax.legend(
        handles, [_plain(each.name) for each in entries], loc="upper left", bbox_to_anchor=(1, 1)
    )


def _with_diagonal(ax: Any, across: str, up: str) -> Any:
    ax = _axes(ax, across, up)
    ax.plot([0, 1], [0, 1], "--", color="grey")
    return ax


def confusion(assessment: Assessment, ax: Any = None) -> Any:
    """Shaded by each reference class's shares."""
    matrix, ax = assessment.confusion, _axes(ax, "on the map", "in the reference")
    counts = np.array(matrix["counts"])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.set_xticks(range(counts.shape[1]), map(_plain, matrix["map"]), rotation=45, ha="right")
    ax.set_yticks(range(len(counts)), map(_plain, matrix["reference"]))
    for (row, col), count in np.ndenumerate(counts):
        colour = "white" if shares[row, col] > 0.6 else "black"
        ax.text(col, row, f"{count:,}", ha="center", va="center", color=colour, size="small")
    return ax


def reliability(assessment: Assessment, ax: Any = None) -> Any:
    """Below the diagonal, CF promises more than it keeps."""
    ax = _with_diagonal(ax, "CF, counted on training rows", "accuracy on other rows")
    ax.plot(*([band[key] for band in assessment.cf_bands] for key in ("mean_cf", "accuracy")), "o-")
    return ax


def roc(assessment: Assessment, ax: Any = None) -> Any:
    if assessment.auc is None:
        raise InputError("this assessment has no ROC curve; name a class to score")
    ax = _with_diagonal(ax, "false positive rate", "true positive rate")
    ax.plot(*np.transpose(assessment.roc), label=f"AUC {assessment.auc:.3f}")
    ax.legend(title=_plain(str(assessment.event)))
    return ax


def sweep(assessment: Assessment, ax: Any = None) -> Any:
    if not assessment.sweep:
        raise InputError("this assessment has no sweep; ask for it with sweep=True")
    ax = _axes(ax, "rules", "accuracy")
    for beta, group in groupby(assessment.sweep, lambda row: row["beta"]):
        ax.plot(
            *np.transpose([(r["rules"], r["accuracy"]) for r in group]), "o-", label=f"β = {beta}"
        )
    ax.legend()
    return ax


def rules(rule_set: RuleSet, ax: Any = None) -> Any:
    """Each rule's CF against its support."""
    ax, entries = _axes(ax, "support", "CF"), class_entries(rule_set)
    colours = [hex_colour(entries[rule.named].colour) for rule in rule_set]
    ax.scatter([rule.support for rule in rule_set], [rule.cf for rule in rule_set], c=colours)
    ax.set_xscale("log")
    _legend(ax, entries)
    return ax


def classified(
    model: ModelOrPath, layer: object = None, content: str = "class", ax: Any = None
) -> Any:
    """The model's map of `class`, `cf` or `region`: on its grid, or of a layer."""
    with GeoBackend() as backend:
        pictures = survey(backend, model_in(model), Classification(layer), None, SILENT).pictures
    picture, ax = pictures[find_name(content, pictures, "picture", "this map")], _axes(ax, "m", "m")
    ax.imshow(
        picture.pixels, extent=(0, picture.metres[0], 0, picture.metres[1]), interpolation="nearest"
    )
    ax.set_title(_plain(picture.title))
    _legend(
        ax, picture.legend or [Entry(f"{stop:g}", colour) for stop, colour in picture.ramp.items()]
    )
    return ax
