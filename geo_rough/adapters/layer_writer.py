"""Writing layers and tables."""

import csv
import io
import warnings
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import shapely

from ..errors import InputError
from ..present.spreadsheet import FORMULA, SIGNED_NUMBER, as_text
from ..workflow.fields import unused_name
from ..workflow.outputs import DRIVER_OPTIONS, DRIVERS, MOST_SHEET_ROWS
from .layers import ArrowLayer
from .vector_files import check_plain_path, wkb_types

_TYPES = ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")


def write(layer: ArrowLayer, path: Path, name: str) -> None:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        _write_csv(layer, path)
    elif suffix == ".parquet":
        _write_parquet(layer, path)
    elif layer.geometry is None and suffix not in (".gpkg", ".xlsx"):
        raise InputError(
            f"{layer.name} has no geometry to write to {path.name}; write .csv, .xlsx or .gpkg"
        )
    elif suffix == ".xlsx" and len(layer) > MOST_SHEET_ROWS:
        raise InputError(f"a workbook holds at most {MOST_SHEET_ROWS:,} rows; write .csv")
    else:
        _write_with_gdal(layer, path, name)


def _unwritable(array: Any) -> bool:
    return bool(
        pa.types.is_null(array.type)
        or pa.types.is_duration(array.type)
        or isinstance(array.type, pa.BaseExtensionType)
    )


def _flat(array: Any) -> Any:
    """As a type that every format has."""
    if pa.types.is_dictionary(array.type):
        return array.cast(array.type.value_type)
    if pa.types.is_nested(array.type) or pa.types.is_binary(array.type) or _unwritable(array):
        return pa.array(
            [None if value is None else str(value) for value in array.to_pylist()], pa.string()
        )
    return array


def _write_csv(layer: ArrowLayer, path: Path) -> None:
    table = layer.table
    if layer.geometry and not layer.geometry.in_fields:
        wkt = shapely.to_wkt(layer.geometry.linear(), rounding_precision=-1)
        table = table.append_column(
            unused_name("WKT", table.column_names), pa.array(wkt, pa.string())
        )
    columns, quoting = [], "none"
    for name in table.column_names:
        array = _flat(table[name])
        if name in layer.as_typed:
            array = layer.as_typed[name]
        elif pa.types.is_string(array.type) or pa.types.is_large_string(array.type):
            number = pc.match_substring_regex(array, f"^{SIGNED_NUMBER}$")
            array = pc.if_else(
                number, array, pc.replace_substring_regex(array, f"^({FORMULA})", r"'\1")
            )
            if pc.any(pc.match_substring_regex(array, r'[",\r\n]')).as_py():
                quoting = "needed"
        columns.append(array)
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(map(as_text, table.column_names))
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
        pyarrow.csv.write_csv(pa.table(columns, table.column_names), file, options)


def _write_parquet(layer: ArrowLayer, path: Path) -> None:
    import pandas
    import pyarrow.parquet

    if layer.geometry is None:
        pyarrow.parquet.write_table(layer.table, path)
    else:
        layer.to_frame(types_mapper=pandas.ArrowDtype).to_parquet(path)


def _geometry_type(wkb: Any, driver: str) -> str:
    codes = wkb_types(wkb)
    if driver == "ESRI Shapefile":
        # A Shapefile has one type for single and multiple lines or polygons.
        kinds = {(code % 1000 - 1) % 3 + 1 for code in codes if code % 1000 < 7}
        if len(kinds) > 1:
            raise InputError("a Shapefile cannot mix points, lines and polygons; write .gpkg")
        if kinds and all(code % 1000 < 7 for code in codes):
            codes = {max(code % 1000 for code in codes) + max(codes) // 1000 * 1000}
    raised, kind = divmod(max(codes, default=0), 1000)
    return (
        _TYPES[kind - 1] + " Z" * raised
        if len(codes) == 1 and kind < 7 and raised < 2
        else "Unknown"
    )


def _write_with_gdal(layer: ArrowLayer, path: Path, name: str) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    check_plain_path(path)
    driver, table = DRIVERS[path.suffix.lower()], layer.table
    plain = driver in ("ESRI Shapefile", "XLSX")
    table = pa.table(
        [_flat(c) if plain or _unwritable(c) else c for c in table.columns], table.column_names
    )
    options = DRIVER_OPTIONS.get(driver, {})
    geometry: dict[str, Any] = {}
    if driver == "GPKG":
        # A field called fid may repeat, so it must not become the key.
        key = layer.feature_ids[0] if layer.feature_ids else "fid"
        options = {"FID": unused_name(key, table.column_names)}
        if layer.feature_ids:
            table = table.add_column(0, options["FID"], layer.feature_ids[1])
    if layer.geometry and driver != "XLSX":
        wkb, column = layer.geometry.stored(), unused_name("geom", table.column_names)
        table = table.append_column(column, wkb)
        geometry = {
            "geometry_name": column,
            "geometry_type": _geometry_type(wkb, driver),
            "crs": layer.crs,
        }
        options |= {"GEOMETRY_NAME": column} if driver == "GPKG" else {}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            pyogrio.write_arrow(
                table, path, layer=name, driver=driver, layer_options=options, **geometry
            )
    except (DataSourceError, DataLayerError) as error:
        raise OSError(str(error)) from error
    # SQLite rolls back when the disk is full, which leaves a sound file with too few rows.
    if driver == "GPKG" and pyogrio.read_info(path, layer=name)["features"] != len(table):
        raise OSError("the file came out incomplete; is the disk full?")
