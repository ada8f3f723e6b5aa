"""QGIS styles. Every text goes through `_tag`, which escapes it."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from .legends import CERTAINTY_RAMP, Colour, Entry, on_ramp

CERTAINTY_TITLE = "Certainty of the assigned class"
CERTAINTY_STEPS = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)


class Branch(NamedTuple):
    """An entry of a vector layer's legend: a filter and its colour, or a group of entries."""

    label: str
    filter: str = ""
    colour: Colour | None = None
    children: Sequence["Branch"] = ()
    shown: bool = True


def _tag(element: str, /, *children: str, **attributes: object) -> str:
    """Return an XML element, with each child on a line of its own."""
    opening = element
    for key, value in attributes.items():
        escaped = html.escape(_printable(str(value))).replace("\n", "&#10;")
        opening += f' {key}="{escaped}"'
    if not children:
        return f"<{opening}/>"
    return "\n".join([f"<{opening}>", *children, f"</{element}>"])


def _printable(text: str) -> str:
    """Return text with spaces for the control characters, most of which XML 1.0 cannot hold."""
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", text)


def hex_colour(colour: Colour) -> str:
    """Return a colour as `#rrggbb`."""
    return "#{:02x}{:02x}{:02x}".format(*colour)


def owner_mark(file_name: str) -> str:
    """Return the element that says that a style is ours, and which file it is for."""
    return _tag("geo_rough", file=file_name)


def document(style: str, file_name: str = "") -> str:
    """Return the text of a QML file that holds one style."""
    body = _tag("qgis", owner_mark(file_name), style, version="3.40.0", styleCategories="Symbology")
    return f"<!DOCTYPE qgis>\n{body}\n"


def paletted(legend: Mapping[int, Entry]) -> str:
    """Return the style of a raster whose values are categories."""
    entries = (
        _tag(
            "paletteEntry", value=value, label=entry.name, color=hex_colour(entry.colour), alpha=255
        )
        for value, entry in legend.items()
    )
    palette = _tag("colorPalette", *entries)
    return _tag("pipe", _tag("rasterrenderer", palette, type="paletted", band=1, opacity=1))


def ramp(title: str, stops: Mapping[float, Colour]) -> str:
    """Return the style of a raster whose values are quantities from 0.

    A continuous legend has no room for a title, so the stops are listed, and the first has it.
    """
    labels = {stop: f"{stop:g}" for stop in stops}
    labels[0] = f"0 ({title[0].lower()}{title[1:]})"
    items = (
        _tag("item", value=stop, label=labels[stop], color=hex_colour(colour), alpha=255)
        for stop, colour in stops.items()
    )
    shader = _tag(
        "colorrampshader",
        *items,
        _tag("rampLegendSettings", useContinuousLegend=0),
        colorRampType="INTERPOLATED",
        minimumValue=0,
        maximumValue=max(stops),
    )
    renderer = _tag(
        "rasterrenderer",
        _tag("rastershader", shader),
        type="singlebandpseudocolor",
        band=1,
        opacity=1,
        classificationMin=0,
        classificationMax=max(stops),
    )
    return _tag("pipe", renderer)


def steps(field: str) -> list[Branch]:
    """Return the certainty ramp as legend entries, for a quoted field with values from 0 to 1."""
    branches = []
    for low, high in pairwise(CERTAINTY_STEPS):
        below = "<=" if high == CERTAINTY_STEPS[-1] else "<"
        expression = f"{field} >= {low:g} AND {field} {below} {high:g}"
        colour = tuple(on_ramp(CERTAINTY_RAMP, (low + high) / 2).tolist())
        branches.append(Branch(f"{low:g} to {high:g}", expression, colour))
    return branches


def _opaque(channels: Iterable[int]) -> str:
    return ",".join(map(str, (*channels, 255)))


def _symbol(name: int, colour: Colour, dimension: int) -> str:
    fill = _opaque(colour)
    darker = _opaque(channel * 7 // 10 for channel in colour)
    by_dimension = (
        ("marker", "SimpleMarker", {"color": fill, "outline_color": darker, "size": 2}),
        ("line", "SimpleLine", {"line_color": fill, "line_width": 0.6}),
        ("fill", "SimpleFill", {"color": fill, "outline_color": darker, "outline_width": 0}),
    )
    kind, layer_class, options = by_dimension[dimension]
    values = [
        _tag("Option", name=key, value=value, type="QString") for key, value in options.items()
    ]
    # Python allows no keyword argument that is called "class".
    attributes = {"class": layer_class, "enabled": 1}
    layer = _tag("layer", _tag("Option", *values, type="Map"), **attributes)
    return _tag("symbol", layer, name=name, type=kind, alpha=1)


def rule_based(branches: Iterable[Branch], dimension: int) -> str:
    """Return the style of a layer of points (`dimension` 0), lines (1) or polygons (2)."""
    symbols: list[str] = []
    keys = count(1)

    def rule(branch: Branch) -> str:
        attributes: dict[str, object] = {
            "key": f"rule{next(keys)}",
            "label": branch.label,
            "filter": branch.filter,
            "checkstate": int(branch.shown),
        }
        if branch.colour:
            attributes["symbol"] = len(symbols)
            symbols.append(_symbol(len(symbols), branch.colour, dimension))
        return _tag("rule", *map(rule, branch.children), **attributes)

    rules = _tag("rules", *map(rule, branches), key="root")
    return _tag("renderer-v2", rules, _tag("symbols", *symbols), type="RuleRenderer")


def categorized(expression: str, legend: Mapping[int, Entry], dimension: int) -> str:
    """Return the style of a layer by the whole number that an expression gives."""
    categories = [
        _tag("category", value=value, type="long", label=entry.name, symbol=place, render="true")
        for place, (value, entry) in enumerate(legend.items())
    ]
    symbols = [
        _symbol(place, entry.colour, dimension) for place, entry in enumerate(legend.values())
    ]
    parts = (_tag("categories", *categories), _tag("symbols", *symbols))
    return _tag("renderer-v2", *parts, type="categorizedSymbol", attr=expression)
