"""Plots for notebooks. Each draws on `ax`, or else on a new figure, and returns the axes."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, cast

import numpy as np

try:
    from matplotlib import patches, pyplot, ticker, transforms
except ImportError as error:
    raise ImportError("plots need matplotlib: install geo-rough with its extra, [plot]") from error

from .adapters import projections
from .adapters.backend import GeoBackend
from .api.arguments import ModelOrPath, model_in
from .core.arrays import Array
from .core.rules.rule import RuleSet
from .errors import InputError
from .names import find_name
from .present.legends import Entry, class_entries
from .present.qml import hex_colour
from .progress import SILENT
from .spatial.grid import Bounds, Grid
from .workflow import Assessment, Classification, PlacedPicture, survey

_DARK_SHARE = 0.6
"""Above this share, a cell of the confusion matrix is too dark for black text."""
_MARGIN_SHARE = 0.01
_MIN_MARGIN = 1e-7
"""A lone point has no extent, so its map needs this much room, in the units of its CRS."""
_MAX_TICKS = 4
"""Map coordinates are long, and more of them would run into each other."""


def confusion(assessment: Assessment, ax: Any = None) -> Any:
    """Draw the confusion matrix, with a row for each reference class.

    Each cell shows its count, and is shaded by its share of its row. A good map is therefore dark
    along the diagonal, however rare a class is.

    Parameters
    ----------
    assessment : Assessment
        The result of `geo_rough.assess`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import geo_rough as gr
    >>> from geo_rough import plots
    >>> slope = gr.Slope("slope", "sample_layers/elevation.tif")
    >>> assessment = gr.assess("sample_layers/sites.gpkg", "rating", [slope])
    >>> ax = plots.confusion(assessment)
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['fair', 'good', 'poor']
    """
    matrix = assessment.confusion
    counts = np.array(matrix["counts"])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _axes(ax, "on the map", "in the reference")
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.set_xticks(range(counts.shape[1]), map(_plain, matrix["map"]), rotation=45, ha="right")
    ax.set_yticks(range(len(counts)), map(_plain, matrix["reference"]))
    for (row, col), count in np.ndenumerate(counts):
        colour = "white" if shares[row, col] > _DARK_SHARE else "black"
        ax.text(col, row, f"{count:,}", ha="center", va="center", color=colour, size="small")
    return ax


def reliability(assessment: Assessment, ax: Any = None) -> Any:
    """Draw the accuracy on held-out rows against the certainty factor (CF) that they were given.

    There is a point for each band of CF. Where it lies below the diagonal, CF promises more than
    it keeps.

    Parameters
    ----------
    assessment : Assessment
        The result of `geo_rough.assess`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import geo_rough as gr
    >>> from geo_rough import plots
    >>> slope = gr.Slope("slope", "sample_layers/elevation.tif")
    >>> assessment = gr.assess("sample_layers/sites.gpkg", "rating", [slope])
    >>> plots.reliability(assessment).get_ylabel()
    'accuracy on other rows'
    """
    certainties = [band["mean_cf"] for band in assessment.cf_bands]
    accuracies = [band["accuracy"] for band in assessment.cf_bands]
    ax = _with_diagonal(ax, "CF, counted on training rows", "accuracy on other rows")
    ax.plot(certainties, accuracies, "o-")
    return ax


def roc(assessment: Assessment, ax: Any = None) -> Any:
    """Draw the ROC curve of the scored class, with the area under it (AUC) in the legend.

    Parameters
    ----------
    assessment : Assessment
        The result of `geo_rough.assess`, with a class named in `score`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If the assessment scored no class.

    Examples
    --------
    >>> import geo_rough as gr
    >>> from geo_rough import plots
    >>> slope = gr.Slope("slope", "sample_layers/elevation.tif")
    >>> assessment = gr.assess("sample_layers/sites.gpkg", "rating", [slope], score="good")
    >>> plots.roc(assessment).get_legend().get_title().get_text()
    'good'
    """
    if assessment.auc is None:
        raise InputError("this assessment has no ROC curve; name a class to score")
    false_positive_rates, true_positive_rates = np.transpose(assessment.roc)
    ax = _with_diagonal(ax, "false positive rate", "true positive rate")
    ax.plot(false_positive_rates, true_positive_rates, label=f"AUC {assessment.auc:.3f}")
    ax.legend(title=_plain(str(assessment.event)))
    return ax


def sweep(assessment: Assessment, ax: Any = None) -> Any:
    """Draw accuracy against the number of rules, with a line for each admissible error β.

    Weighted rules have one line. In other methods, the points along a line differ in the least
    support that a rule must have.

    Parameters
    ----------
    assessment : Assessment
        The result of `geo_rough.assess` with ``sweep=True``.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    InputError
        If the assessment has no sweep.

    Examples
    --------
    >>> import geo_rough as gr
    >>> from geo_rough import plots
    >>> slope = gr.Slope("slope", "sample_layers/elevation.tif")
    >>> assessment = gr.assess("sample_layers/sites.gpkg", "rating", [slope], sweep=True)
    >>> plots.sweep(assessment).get_xlabel()
    'rules'
    """
    if not assessment.sweep:
        raise InputError("this assessment has no sweep; ask for it with sweep=True")
    ax = _axes(ax, "rules", "accuracy")
    for beta, group in groupby(assessment.sweep, lambda trial: trial["beta"]):
        trials = list(group)
        rule_counts = [trial["rules"] for trial in trials]
        accuracies = [trial["accuracy"] for trial in trials]
        ax.plot(rule_counts, accuracies, "o-", label=f"β = {beta}")
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    return ax


def rules(rule_set: RuleSet, ax: Any = None) -> Any:
    """Draw each rule's certainty factor (CF) against its support, in the colour of its class.

    Parameters
    ----------
    rule_set : Rules
        The `rules` of a model.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Support is on a logarithmic scale.

    Examples
    --------
    >>> import geo_rough as gr
    >>> from geo_rough import plots
    >>> imagery = gr.Raster("sample_layers/imagery.tif")
    >>> model = gr.fit("sample_layers/training.gpkg", "land_cover", [imagery])
    >>> ax = plots.rules(model.rules)
    >>> len(ax.collections[0].get_offsets()) == len(model.rules)
    True
    """
    entries = class_entries(rule_set)
    supports = [rule.support for rule in rule_set]
    certainties = [rule.cf for rule in rule_set]
    colours = [hex_colour(entries[rule.named].colour) for rule in rule_set]
    ax = _axes(ax, "support", "CF")
    ax.scatter(supports, certainties, c=colours)
    ax.set_xscale("log")
    # Written as powers of ten, the labels within one decade would overlap.
    ax.xaxis.set_major_formatter(ticker.LogFormatter())
    ax.xaxis.set_minor_formatter(ticker.LogFormatter())
    _legend(ax, entries)
    return ax


def classified(
    model: ModelOrPath, layer: object = None, content: str = "class", ax: Any = None
) -> Any:
    """Draw a model's map, in the coordinates of its grid or of the layer that it classifies.

    Anything else in the same CRS, such as a GeoDataFrame, can be drawn on the same axes. The map
    is a preview of about 900 pixels a side at most, and no file is written.

    Parameters
    ----------
    model : Model or path
        A fitted model, or its file.
    layer : GeoDataFrame or path, optional
        The features to classify. By default the model's grid is classified.
    content : {"class", "cf", "region"}, default "class"
        What to show: the class, its certainty factor, or the rough-set region.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        They are labelled with the unit of the CRS.

    Raises
    ------
    InputError
        If the layer has no geometry, or the map has no such content.

    Examples
    --------
    >>> import geopandas
    >>> import geo_rough as gr
    >>> from geo_rough import plots
    >>> imagery = gr.Raster("sample_layers/imagery.tif")
    >>> model = gr.fit("sample_layers/training.gpkg", "land_cover", [imagery])
    >>> ax = plots.classified(model)
    >>> ax.get_xlabel()
    'x (metre)'
    >>> ax = geopandas.read_file("sample_layers/roads.gpkg").plot(ax=ax, color="black")
    """
    with GeoBackend() as backend:
        pictures = survey(backend, model_in(model), Classification(layer), None, SILENT).pictures
    if not pictures:
        raise InputError("the layer has no geometry, so it has no map to draw")
    picture = cast(PlacedPicture, pictures[find_name(content, pictures, "picture", "this map")])
    placement = picture.placement
    if placement.grid.crs == placement.crs:
        pixels = picture.pixels
        grid = placement.grid
    else:
        pixels, grid = _in_own_crs(picture)
    ax = _map_axes(ax, placement.crs, grid.bounds)
    _draw_pixels(ax, pixels, grid)
    ax.set_title(_plain(picture.title))
    stops = [Entry(f"{stop:g}", colour) for stop, colour in picture.ramp.items()]
    _legend(ax, picture.legend or stops)
    return ax


def _in_own_crs(picture: PlacedPicture) -> tuple[Array, Grid]:
    """Return the pixels and the grid of a layer's picture, warped back to the layer's CRS."""
    placement = picture.placement
    west, south, east, north = placement.bounds
    span = max(east - west, north - south)
    margin = max(_MARGIN_SHARE * span, _MIN_MARGIN)
    pixel_size = (span + 2 * margin) / max(placement.grid.window.shape)
    bounds = (west - margin, south - margin, east + margin, north + margin)
    grid = Grid.covering(bounds, pixel_size, placement.crs)

    rows, cols = np.indices(grid.window.shape)
    x, y = grid.to_map(cols + 0.5, rows + 0.5)
    project = projections.transformer(placement.crs, placement.grid.crs)
    if project is not None:
        x, y = project(x, y)
    source_cols, source_rows = placement.grid.to_cells(x, y)
    inside = placement.grid.window.holds(source_rows, source_cols)
    pixels = np.zeros((*grid.window.shape, picture.pixels.shape[-1]), np.uint8)
    pixels[inside] = picture.pixels[
        source_rows[inside].astype(int), source_cols[inside].astype(int)
    ]
    return pixels, grid


def _draw_pixels(ax: Any, pixels: Array, grid: Grid) -> None:
    """Draw an image where its grid lies, and fit the axes to it."""
    a, b, c, d, e, f = grid.transform
    if grid.is_upright:
        extent = (c, c + a * grid.width, f + e * grid.height, f)
        to_map = transforms.Affine2D()
    else:
        extent = (0, grid.width, grid.height, 0)
        to_map = transforms.Affine2D.from_values(a, d, b, e, c, f)
    limits_of_others = ax.dataLim.frozen()
    ax.imshow(
        pixels,
        origin="upper",
        extent=extent,
        transform=to_map + ax.transData,
        aspect=ax.get_aspect(),
        interpolation="nearest",
    )
    # matplotlib takes the extent for map coordinates, even where a transform follows it.
    west, south, east, north = grid.bounds
    ax.dataLim.set(limits_of_others)
    ax.update_datalim([(west, south), (east, north)])
    ax.set_xlim(west, east, auto=None)
    ax.set_ylim(south, north, auto=None)


def _map_axes(ax: Any, crs: str | None, bounds: Bounds) -> Any:
    """Return axes that are labelled in a CRS's unit, and on which shapes are true."""
    aspect = 1.0
    if crs is None:
        ax = _axes(ax, "x", "y")
    else:
        unit = projections.unit_name(crs)
        full_turn = projections.full_turn(crs)
        if full_turn is None:
            ax = _axes(ax, f"x ({unit})", f"y ({unit})")
        else:
            ax = _axes(ax, f"longitude ({unit})", f"latitude ({unit})")
            _, south, _, north = bounds
            aspect = 1 / math.cos((south + north) / 2 * math.tau / full_turn)
    ax.set_aspect(aspect)
    ax.ticklabel_format(style="plain", useOffset=False)
    ax.locator_params(nbins=_MAX_TICKS)
    return ax


def _axes(ax: Any, x_label: str, y_label: str) -> Any:
    if ax is None:
        _, ax = pyplot.subplots(layout="compressed")
    ax.set(xlabel=x_label, ylabel=y_label)
    return ax


def _with_diagonal(ax: Any, x_label: str, y_label: str) -> Any:
    ax = _axes(ax, x_label, y_label)
    ax.plot([0, 1], [0, 1], "--", color="grey")
    return ax


def _plain(text: str) -> str:
    """Return text with each $ escaped, as matplotlib reads what lies between two as mathematics."""
    return text.replace("$", r"\$")


def _legend(ax: Any, entries: Sequence[Entry]) -> None:
    handles = [patches.Patch(color=hex_colour(entry.colour)) for entry in entries]
    names = [_plain(entry.name) for entry in entries]
    ax.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1))
