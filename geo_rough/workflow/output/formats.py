"""The formats that layers are written in, and what each cannot hold."""

import html
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...core.column import Column
from ...errors import InputError
from ...names import listing
from ...paths import FileReference
from ...spatial.backend import Layer, Shapes
from ...spelling import path_option

TABLE_SUFFIXES = (".csv", ".xlsx")
LAYER_SUFFIXES = (".gpkg", ".shp", ".geojson", ".fgb", ".parquet", *TABLE_SUFFIXES)
DRIVERS = {
    ".gpkg": "GPKG",
    ".shp": "ESRI Shapefile",
    ".geojson": "GeoJSON",
    ".fgb": "FlatGeobuf",
    ".xlsx": "XLSX",
    ".csv": "CSV",
}
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"
EXACT_IN_A_SHEET = 10**15
"""A spreadsheet keeps 15 digits of a number."""
_MAX_SHEET_ROWS = 1_048_575
_LONGEST_SHEET_NAME = 31
_LONGEST_TEXT = {".shp": 254, ".xlsx": 32_767}
_MAX_LATITUDE = 90
_NOT_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\]")
_SHEET_NAME = re.compile(r'<(?:\w+:)?sheet\s[^>]*?\bname="([^"]*)"')
_HAS_CODE = re.compile(r'(?i)^(epsg|ogc):|(ID|AUTHORITY)\["(EPSG|OGC)",\s*"?\w+"?\]\]\s*$')


def driver_options(driver: str, crs: str | None) -> dict[str, str]:
    """Return GDAL's options for a new layer."""
    if driver == "FlatGeobuf":
        # Its index would reorder the features, and drop those with no geometry.
        return {"SPATIAL_INDEX": "NO"}
    if driver != "GeoJSON":
        return {}
    if crs is None or _HAS_CODE.search(crs):
        return {"SIGNIFICANT_FIGURES": "17"}
    # GeoJSON can name a CRS only by its code. With none it means WGS 84, so GDAL reprojects.
    return {"RFC7946": "YES", "COORDINATE_PRECISION": "12", "SIGNIFICANT_FIGURES": "17"}


def layer_name(target: FileReference) -> str:
    """Return the name of an output's layer or sheet."""
    if target.path.suffix.lower() != ".xlsx":
        return target.stem
    name = _NOT_IN_SHEET_NAME.sub("_", target.stem)
    return name[:_LONGEST_SHEET_NAME].strip("'")


def check_no_other_sheets(target: FileReference) -> None:
    """Refuse a workbook that holds more than the output. GDAL would keep only its bare values."""
    name = layer_name(target)
    others = [sheet for sheet in _sheets_in(target.path) if sheet.casefold() != name.casefold()]
    if others:
        raise InputError(
            f"{target.path} has other sheets ({listing(others)}), which writing it would lose; "
            "give the name of a new workbook"
        )


def _sheets_in(path: Path) -> list[str]:
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as book:
        if "xl/workbook.xml" not in book.namelist():
            return []
        text = book.read("xl/workbook.xml").decode("utf-8", "replace")
    return [html.unescape(name) for name in _SHEET_NAME.findall(text)]


def check_fits(
    path: Path, base: Layer | Shapes | None, fields: Mapping[str, Column], crs: str | None
) -> None:
    """Refuse what the format would cut short, or put in the wrong place."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx" and max(map(len, fields.values()), default=0) > _MAX_SHEET_ROWS:
        raise InputError(f"a workbook holds at most {_MAX_SHEET_ROWS:,} rows; write .csv")
    if suffix in _LONGEST_TEXT:
        columns = {name: base.text(name) for name in base.fields} if isinstance(base, Layer) else {}
        columns.update(fields)
        for name, column in columns.items():
            _check_length(name, column, suffix)
    if suffix == ".geojson":
        if not isinstance(base, Layer) and crs is None:
            _check_could_be_degrees(path, base)
        elif isinstance(base, Layer) and base.crs is None:
            _check_could_be_degrees(path, base.shapes())


def _check_could_be_degrees(path: Path, shapes: Shapes | None) -> None:
    if shapes is None:
        return
    south_and_north = shapes.bounds()[:, 1::2]
    if (np.abs(south_and_north) > _MAX_LATITUDE).any():
        raise InputError(
            f"{path.name} would be read as degrees, as the layer has no CRS; "
            f"give its CRS, as {path_option('crs', 'EPSG:32633')}, or write .gpkg"
        )


def _check_length(name: str, column: Column, suffix: str) -> None:
    texts = [value for value in column.categories or () if isinstance(value, str)]
    # A Shapefile counts bytes, and a workbook characters.
    sizes = (len(text.encode() if suffix == ".shp" else text) for text in texts)
    if max(sizes, default=0) > _LONGEST_TEXT[suffix]:
        raise InputError(
            f"{name!r} has text longer than the {_LONGEST_TEXT[suffix]:,} characters that {suffix} "
            "holds; write .gpkg or .csv"
        )
