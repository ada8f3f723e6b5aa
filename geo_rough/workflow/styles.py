"""The style of a result, and where QGIS will find it."""

import re
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import numpy as np

from ..core.deciding import REGIONS
from ..core.rules import RuleSet
from ..errors import note
from ..present import qml
from ..present.expressions import constant
from ..present.legends import REGION_COLOURS, UNCLASSIFIED_COLOUR, class_colours
from ..present.qml import Branch
from ..spatial.backend import Layer

_STYLED = (
    *(".tif", ".tiff", ".vrt", ".img", ".asc", ".jp2"),
    *(".gpkg", ".shp", ".geojson", ".fgb", ".parquet", ".kml", ".gml"),
)
_NO_VALUE = (200, 200, 200)


def dimension_of(layer: Layer) -> int | None:
    """What a layer's first shapes are. None where there is nothing to draw."""
    for rows in (np.arange(min(len(layer), 100)), np.arange(len(layer))):
        shapes = layer.outlines(rows).shapes()
        if shapes is not None and (dimension := int(shapes.dimensions().max())) >= 0:
            return dimension
    return None


def result_legend(rules: RuleSet, contents: Collection[str]) -> list[Branch]:
    """A group for each content. Only the classes are shown at first."""
    colours = class_colours(rules.class_names)
    classes = [
        Branch(name, f'"gr_class" = {constant(label, "qgis")}', colour)
        for name, label, colour in zip(rules.class_names, rules.classes, colours, strict=True)
    ]
    classes.append(Branch("unclassified", '"gr_class" IS NULL', UNCLASSIFIED_COLOUR))
    certainty = [*qml.steps('"gr_cf"'), Branch("no rule matches", '"gr_cf" IS NULL', _NO_VALUE)]
    regions = [
        Branch(name, f"\"gr_region\" = '{name}'", colour)
        for name, colour in zip(REGIONS, REGION_COLOURS, strict=True)
    ]
    groups = {
        "class": Branch("Class", children=classes),
        "cf": Branch(qml.CERTAINTY_TITLE, children=certainty, shown=False),
        "region": Branch("Region", children=regions, shown=False),
    }
    return [group for content, group in groups.items() if content in contents]


def is_our_style(path: Path) -> bool:
    """Whether the QML beside a file is one that was written for it."""
    style = path.with_suffix(".qml")
    return style.is_file() and qml.owner_mark(path.name).encode() in style.read_bytes()


def _may_style(target: Path) -> bool:
    """QGIS looks for NAME.qml, which parcels.shp and parcels.gpkg would share."""
    if is_our_style(target):
        return True
    others = (target.with_suffix(end) for end in _STYLED if end != target.suffix.lower())
    foreign = target.with_suffix(".qml").exists() and not target.exists()
    return not foreign and not any(other.exists() for other in others)


def write_style(style: str, draft: Path, target: Path, layer_name: str = "") -> None:
    """Beside the draft of `target`, under a name that restyles no other file or layer."""
    name = f"{target.stem}.qml"
    shared = target.suffix.lower() == ".gpkg" and layer_count(draft) > 1
    if shared or not _may_style(target):
        layer = "." + re.sub(r"\W", "_", layer_name) if shared else ""
        name = f"{target.name}{layer}.qml"
        note(f"the style is in {name}, as QGIS would give {target.stem}.qml to other layers too")
    draft.with_name(name).write_text(qml.document(style, target.name), "utf-8")


def layer_count(path: Path) -> int:
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT count(*) FROM gpkg_contents WHERE table_name != 'layer_styles'"
        return int(database.execute(query).fetchone()[0])
