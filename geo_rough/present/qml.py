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
    texts = (
        f' {key}="{html.escape(_printable(str(value)))}"'.replace("\n", "&#10;")
        for key, value in attributes.items()
    )
    inner = "".join(f"\n{child}" for child in children)
    return f"<{element}{''.join(texts)}" + (f">{inner}\n</{element}>" if children else "/>")


def _printable(text: str) -> str:
    """XML 1.0 cannot hold most control characters."""
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", text)


def hex_colour(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


def owner_mark(file_name: str) -> str:
    """Says that a style is ours, and which file it is for."""
    return _tag("geo_rough", file=file_name)


def document(style: str, file_name: str = "") -> str:
    body = _tag("qgis", owner_mark(file_name), style, version="3.40.0", styleCategories="Symbology")
    return f"<!DOCTYPE qgis>\n{body}\n"


def paletted(legend: Mapping[int, Entry]) -> str:
    entries = (
        _tag(
            "paletteEntry", value=value, label=entry.name, color=hex_colour(entry.colour), alpha=255
        )
        for value, entry in legend.items()
    )
    palette = _tag("colorPalette", *entries)
    return _tag("pipe", _tag("rasterrenderer", palette, type="paletted", band=1, opacity=1))


def ramp(title: str, stops: Mapping[float, Colour]) -> str:
    """Values from 0. A continuous legend has no room for a title, so stops are listed."""
    labels = {stop: f"{stop:g}" for stop in stops} | {0: f"0 ({title[0].lower() + title[1:]})"}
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
    ends = {"classificationMin": 0, "classificationMax": max(stops)}
    renderer = _tag(
        "rasterrenderer",
        _tag("rastershader", shader),
        type="singlebandpseudocolor",
        band=1,
        opacity=1,
        **ends,
    )
    return _tag("pipe", renderer)


def steps(field: str) -> list[Branch]:
    """The ramp as legend entries, for a quoted field with values from 0 to 1."""
    return [
        Branch(
            f"{low:g} to {high:g}",
            f"{field} >= {low:g} AND {field} {'<=' if high == 1 else '<'} {high:g}",
            tuple(on_ramp(CERTAINTY_RAMP, (low + high) / 2).tolist()),
        )
        for low, high in pairwise(CERTAINTY_STEPS)
    ]


def _symbol(name: int, colour: Colour, dimension: int) -> str:
    rgb, edge = ("{},{},{},255".format(*(v * k // 10 for v in colour)) for k in (10, 7))
    kind, layer, options = (
        ("marker", "SimpleMarker", {"color": rgb, "outline_color": edge, "size": 2}),
        ("line", "SimpleLine", {"line_color": rgb, "line_width": 0.6}),
        ("fill", "SimpleFill", {"color": rgb, "outline_color": edge, "outline_width": 0}),
    )[dimension]
    values = (_tag("Option", name=key, value=v, type="QString") for key, v in options.items())
    drawn = _tag("layer", _tag("Option", *values, type="Map"), **{"class": layer, "enabled": 1})
    return _tag("symbol", drawn, name=name, type=kind, alpha=1)


def rule_based(branches: Iterable[Branch], dimension: int) -> str:
    """For points (0), lines (1) or polygons (2)."""
    symbols: list[str] = []
    keys = count(1)

    def rule(branch: Branch) -> str:
        attributes: dict[str, object] = {"key": f"rule{next(keys)}", "label": branch.label}
        attributes |= {"filter": branch.filter, "checkstate": int(branch.shown)}
        if branch.colour:
            attributes["symbol"] = len(symbols)
            symbols.append(_symbol(len(symbols), branch.colour, dimension))
        return _tag("rule", *map(rule, branch.children), **attributes)

    rules = _tag("rules", *map(rule, branches), key="root")
    return _tag("renderer-v2", rules, _tag("symbols", *symbols), type="RuleRenderer")
