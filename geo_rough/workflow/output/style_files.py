"""The style of a result, and where QGIS will find it."""

import re
import shutil
from itertools import count
from pathlib import Path

import numpy as np

from ...errors import note
from ...present import qml
from ...spatial.backend import Layer
from ...spatial.files.containers import package_contents

_STYLED = (
    *(".tif", ".tiff", ".vrt", ".img", ".asc", ".jp2"),
    *(".gpkg", ".shp", ".geojson", ".fgb", ".parquet", ".kml", ".gml"),
)


def dimension_of(layer: Layer) -> int | None:
    """What a layer's first shapes are. None where there is nothing to draw."""
    for rows in (np.arange(min(len(layer), 100)), np.arange(len(layer))):
        shapes = layer.outlines(rows).shapes()
        if shapes is not None and (dimension := int(shapes.dimensions().max())) >= 0:
            return dimension
    return None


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
    shared = target.suffix.lower() == ".gpkg" and has_other_layers(target, layer_name)
    if shared or not _may_style(target):
        layer = "." + re.sub(r"\W", "_", layer_name) if shared else ""
        name = f"{target.name}{layer}.qml"
        note(f"the style is in {name}, as QGIS would give {target.stem}.qml to other layers too")
    place = target.with_name(name)
    if place.is_file() and qml.owner_mark(target.name).encode() not in place.read_bytes():
        _keep_copy(place, draft.parent)
    draft.with_name(name).write_text(qml.document(style, target.name), "utf-8")


def _keep_copy(style: Path, drafts: Path) -> None:
    """A style that the user saved for the earlier output may not fit the new one's classes."""
    names = (style.with_suffix(f".earlier{number or ''}.qml") for number in count())
    copy = next(path for path in names if not path.exists())
    shutil.copyfile(style, drafts / copy.name)
    note(f"your own {style.name} is kept as {copy.name}")


def has_other_layers(package: Path, layer_name: str) -> bool:
    """Return whether a GeoPackage holds any layer or raster but this one."""
    if not package.is_file():
        return False
    layers, rasters = package_contents(package)
    return any(name.casefold() != layer_name.casefold() for name in (*layers, *rasters))
