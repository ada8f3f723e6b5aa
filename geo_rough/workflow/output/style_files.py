"""Writing the style of a result where QGIS will find it, without harming any other style."""

import re
import shutil
from pathlib import Path

import numpy as np

from ...errors import note
from ...present import qml
from ...spatial.backend import NO_SHAPE, Layer
from ...spatial.files.containers import package_contents

_RASTER_SUFFIXES = (".tif", ".tiff", ".vrt", ".img", ".asc", ".jp2")
_VECTOR_SUFFIXES = (".gpkg", ".shp", ".geojson", ".fgb", ".parquet", ".kml", ".gml")
_STYLED_SUFFIXES = _RASTER_SUFFIXES + _VECTOR_SUFFIXES
_FIRST_ROWS = 100


def dimension_of(layer: Layer) -> int | None:
    """Return the dimension of a layer's first shapes, or None where there is nothing to draw."""
    for row_count in (min(len(layer), _FIRST_ROWS), len(layer)):
        shapes = layer.outlines(np.arange(row_count)).shapes()
        if shapes is None:
            continue
        dimension = int(shapes.dimensions().max())
        if dimension != NO_SHAPE:
            return dimension
    return None


def is_our_style(path: Path) -> bool:
    """Return whether the QML beside a file is one that was written for it."""
    style = path.with_suffix(".qml")
    return style.is_file() and _was_written_for(style, path)


def _was_written_for(style: Path, target: Path) -> bool:
    return qml.owner_mark(target.name).encode() in style.read_bytes()


def _may_style(target: Path) -> bool:
    """Return whether NAME.qml is this file's alone. parcels.shp and parcels.gpkg would share it."""
    if is_our_style(target):
        return True
    if target.with_suffix(".qml").exists() and not target.exists():
        return False
    other_suffixes = [suffix for suffix in _STYLED_SUFFIXES if suffix != target.suffix.lower()]
    return not any(target.with_suffix(suffix).exists() for suffix in other_suffixes)


def _style_name(target: Path, layer_name: str) -> str:
    if target.suffix.lower() == ".gpkg" and has_other_layers(target, layer_name):
        safe_name = re.sub(r"\W", "_", layer_name)
        return f"{target.name}.{safe_name}.qml"
    return f"{target.stem}.qml" if _may_style(target) else f"{target.name}.qml"


def write_style(style: str, draft: Path, target: Path, layer_name: str = "") -> None:
    """Write a style beside the draft of `target`, under a name that restyles no other layer."""
    name = _style_name(target, layer_name)
    if name != f"{target.stem}.qml":
        note(f"the style is in {name}, as QGIS would give {target.stem}.qml to other layers too")
    place = target.with_name(name)
    if place.is_file() and not _was_written_for(place, target):
        _keep_copy(place, draft.parent)
    draft.with_name(name).write_text(qml.document(style, target.name), "utf-8")


def _keep_copy(style: Path, drafts: Path) -> None:
    """Set aside a style that the user saved for the earlier output, as it may not fit the new."""
    copy = style.with_suffix(".earlier.qml")
    number = 0
    while copy.exists():
        number += 1
        copy = style.with_suffix(f".earlier{number}.qml")
    shutil.copyfile(style, drafts / copy.name)
    note(f"your own {style.name} is kept as {copy.name}")


def has_other_layers(package: Path, layer_name: str) -> bool:
    """Return whether a GeoPackage holds any layer or raster but this one."""
    if not package.is_file():
        return False
    layers, rasters = package_contents(package)
    return any(name.casefold() != layer_name.casefold() for name in (*layers, *rasters))
