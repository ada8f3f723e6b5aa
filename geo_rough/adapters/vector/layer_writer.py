"""Writing layers and tables."""

import csv
import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import shapely

from ...core.spreadsheet import FORMULA, SIGNED_NUMBER, as_text
from ...errors import InputError
from ...spatial.files.containers import without_advice
from ...workflow.output.formats import DRIVERS, EXACT_IN_A_SHEET, NOT_IN_XML, driver_options
from ...workflow.table.field_checks import unused_name
from .layers import ArrowLayer
from .vector_files import check_plain_path
from .wkb import declared_type


def write(layer: ArrowLayer, path: Path, name: str) -> None:
    """Write a layer in the format that the path's suffix says. `name` is its name in the file."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        _write_csv(layer, path)
    elif suffix == ".parquet":
        _write_parquet(layer, path)
    elif layer.geometry is None and suffix not in (".gpkg", ".xlsx"):
        raise InputError(
            f"{layer.name} has no geometry to write to {path.name}; write .csv, .xlsx or .gpkg"
        )
    else:
        _write_with_gdal(layer, path, name)


def _is_text(array: Any) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def _unwritable(array: Any) -> bool:
    is_json = getattr(array.type, "extension_name", "") == "arrow.json"
    return bool(
        pa.types.is_null(array.type)
        or pa.types.is_duration(array.type)
        or (isinstance(array.type, pa.BaseExtensionType) and not is_json)
    )


def _flat(array: Any) -> Any:
    """Return an array in a type that every format has."""
    if pa.types.is_dictionary(array.type):
        return array.cast(array.type.value_type)
    is_compound = pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType)
    if is_compound or pa.types.is_binary(array.type) or _unwritable(array):
        texts = [None if value is None else str(value) for value in array.to_pylist()]
        return pa.array(texts, pa.string())
    return array


def _guarded(array: Any, *, as_read: bool) -> Any:
    """Return text that no spreadsheet runs. Text `as_read` from a file may be guarded already."""
    safe = f"^(?:{SIGNED_NUMBER}$|')" if as_read else f"^{SIGNED_NUMBER}$"
    if not pc.any(pc.match_substring_regex(array, f"^{FORMULA}")).as_py():
        return array
    guarded = pc.replace_substring_regex(array, f"^({FORMULA})", r"'\1")
    return pc.if_else(pc.match_substring_regex(array, safe), array, guarded)


def _write_csv(layer: ArrowLayer, path: Path) -> None:
    table = layer.with_ids(layer.table)
    if layer.geometry and not layer.placing:
        wkt = shapely.to_wkt(layer.geometry.linear(), rounding_precision=-1)
        wkt_name = unused_name("WKT", table.column_names)
        table = table.append_column(wkt_name, pa.array(wkt, pa.string()))
    columns = []
    quoting = "none"
    for name in table.column_names:
        array = _flat(table[name])
        if _is_text(array):
            array = _guarded(array, as_read=name in layer.untyped)
            array = pc.if_else(pc.equal(array, ""), None, array)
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
    """Write GeoParquet with Arrow alone.

    A trip through pandas would change types, or note some that it cannot read back.
    """
    import pyproj
    from pyarrow import parquet

    table = layer.with_ids(layer.typed_table())
    if layer.geometry:
        name = unused_name("geometry", table.column_names)
        wkb = shapely.to_wkb(layer.geometry.linear(), flavor="iso", output_dimension=3)
        # With no "crs" at all, a reader takes the coordinates for degrees.
        crs = pyproj.CRS(layer.crs).to_json_dict() if layer.crs else None
        column: dict[str, object] = {"encoding": "WKB", "geometry_types": [], "crs": crs}
        described = {"version": "1.0.0", "primary_column": name, "columns": {name: column}}
        table = table.append_column(name, pa.array(wkb, pa.binary()))
        table = table.replace_schema_metadata({"geo": json.dumps(described)})
    parquet.write_table(table, path)


def _for_sheet(array: Any) -> Any:
    """Return an array fit for a workbook, which is XML and holds numbers as finite floats."""
    array = _flat(array)
    if _is_text(array):
        return pc.replace_substring_regex(array, NOT_IN_XML, " ")
    if pa.types.is_floating(array.type):
        array = pc.if_else(pc.is_nan(array), None, array)
        return array.cast(pa.string()) if pc.any(pc.is_inf(array)).as_py() else array
    if pa.types.is_integer(array.type):
        ends = pc.min_max(array).as_py().values()
        if any(abs(end or 0) > EXACT_IN_A_SHEET for end in ends):
            return array.cast(pa.string())
    return array


def _converted(table: Any, driver: str) -> Any:
    for place, (field, array) in enumerate(zip(table.schema, table.columns, strict=True)):
        if driver == "XLSX":
            array = _for_sheet(array)
        elif driver == "ESRI Shapefile" or _unwritable(array):
            array = _flat(array)
        table = table.set_column(place, field.with_type(array.type), array)
    return table


def _keyed(layer: ArrowLayer, driver: str) -> tuple[Any, dict[str, str]]:
    """Return the fields with the feature ids, and the options that make those the file's own."""
    table = layer.typed_table()
    ids = layer.feature_ids
    if driver == "GPKG":
        # Rows are kept in the order of their keys. A field called fid may repeat, so it is none.
        if ids is None or not _can_be_keys(ids.values) or (ids.of_geojson and not ids.informative):
            table = layer.with_ids(table)
            return table, {"FID": unused_name("fid", table.column_names)}
        key = unused_name(ids.name, table.column_names)
        return table.add_column(0, key, ids.values), {"FID": key}
    if driver == "GeoJSON" and ids and ids.informative:
        if not ids.of_geojson:
            table = layer.with_ids(table)
        key = unused_name("feature_id", table.column_names)
        return table.append_column(key, ids.values), {"ID_FIELD": key}
    return layer.with_ids(table), {}


def _can_be_keys(values: Any) -> bool:
    """Return whether the values are whole numbers that rise, from 0 or more."""
    return pa.types.is_integer(values.type) and bool((np.diff(values, prepend=-1) > 0).all())


def _write_with_gdal(layer: ArrowLayer, path: Path, name: str) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    check_plain_path(path)
    driver = DRIVERS[path.suffix.lower()]
    table, options = _keyed(layer, driver)
    table = _converted(table, driver)
    options |= driver_options(driver, layer.crs)
    geometry: dict[str, Any] = {}
    if layer.geometry and driver != "XLSX":
        wkb = layer.geometry.stored()
        column = unused_name("geom", table.column_names)
        table = table.append_column(column, wkb)
        geometry = {
            "geometry_name": column,
            "geometry_type": declared_type(wkb, driver),
            "crs": layer.crs,
        }
        if driver == "GPKG":
            options["GEOMETRY_NAME"] = column
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            pyogrio.write_arrow(
                table, path, layer=name, driver=driver, layer_options=options, **geometry
            )
    except (DataSourceError, DataLayerError) as error:
        raise OSError(without_advice(error)) from error
