"""Reading vector files: GDAL's formats through pyogrio, and GeoParquet."""

import functools
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ...core.arrays import Array
from ...errors import InputError
from ...paths import FileReference, choose_layer
from ...spatial.files.containers import without_advice
from .layers import ArrowLayer, FeatureIds, Geometry, as_wkt
from .wkb import has_curves

_GEOJSON = (".geojson", ".json")
_KEYED = (".gpkg", ".gdb", ".sqlite")
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ISO_TIME = rf"{_ISO_DATE}T\d\d:\d\d:\d\d(\.\d{{1,3}})?"
_ISO_TYPES = {
    _ISO_DATE: pa.date32(),
    _ISO_TIME: pa.timestamp("ms"),
    f"{_ISO_TIME}Z": pa.timestamp("ms", "UTC"),
}


def check_plain_path(path: Path) -> None:
    """Refuse a path that pyogrio would parse as a URL, and so take for another file."""
    if "!" in str(path) or ";" in path.name:
        raise InputError(
            f"the path of the layer {path.name} has a '!' or ';'; rename it or its folder"
        )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with warnings.catch_warnings():
            # These concern only the declared geometry type, and ids that are not unique.
            warnings.filterwarnings("ignore", "Measured|Several features with id")
            yield
    except (DataSourceError, DataLayerError, OSError) as error:
        cause = without_advice(error)
        raise InputError(f"cannot read {name} as a layer or a raster: {cause}") from None
    except (pa.ArrowInvalid, UnicodeDecodeError):
        raise InputError(
            f"{name} is not in UTF-8; name its encoding: '{name}|encoding=cp1252'"
        ) from None


def layer_names(path: str, name: str) -> list[str]:
    """Return the names of the layers at one of GDAL's paths. `name` is for messages."""
    import pyogrio

    check_plain_path(Path(path))
    with _reading(name):
        return [row[0] for row in pyogrio.list_layers(path)]


def read_vector(path: str, file: FileReference) -> ArrowLayer:
    """Return the layer that a reference means, from GDAL's path of it."""
    import pyogrio

    check_plain_path(Path(path))
    # GDAL 3.12's fast path for FlatGeobuf gives a corrupt array where a geometry is null.
    pyogrio.set_gdal_config_options({"OGR_FLATGEOBUF_STREAM_BASE_IMPL": "YES"})
    suffix = Path(path).suffix.lower()
    options = {"encoding": file.options.get("encoding")}
    if suffix in _GEOJSON:
        # GDAL would take the lot 12-10-05 for a date, and write it back as one.
        options["DATE_AS_STRING"] = "YES"
    # Listing the layers of a GeoJSON file would parse all of it once more.
    if suffix not in _GEOJSON or "layername" in file.options:
        options["layer"] = choose_layer(file, layer_names(path, file.name))
    keyed = suffix in (*_KEYED, *_GEOJSON)
    with _reading(file.name), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*does not support open option")
        meta, table = pyogrio.read_arrow(path, return_fids=keyed, **options)
        table.validate(full=True)
    ids = None
    if keyed:
        ids = _feature_ids(table, of_geojson=suffix in _GEOJSON)
        table = table.remove_column(0)
    if suffix in _GEOJSON:
        table = _with_iso_dates(table)
    if meta["geometry_type"] is None:
        return ArrowLayer(file.name, table, feature_ids=ids)
    chunks = [getattr(chunk, "storage", chunk) for chunk in table.columns[-1].chunks]
    stored = pa.chunked_array(chunks, pa.binary())

    @functools.cache
    def linear() -> Array:
        wkb: Any = stored.to_numpy()
        if has_curves(stored):
            # pyogrio's plain reader turns curves into lines.
            _, _, wkb, _ = pyogrio.raw.read(path, columns=[], **options)
        return shapely.from_wkb(wkb, on_invalid="fix")  # type: ignore[no-any-return]

    table = table.remove_column(table.num_columns - 1)
    return ArrowLayer(file.name, table, Geometry(linear, lambda: stored), meta["crs"], ids)


def _feature_ids(table: Any, *, of_geojson: bool) -> FeatureIds:
    """Return the ids in a table's first column.

    GDAL counts GeoJSON's features from 0 where they have no ids. Text ids become a field.
    """
    values = table.column(0)
    first_id = 0 if of_geojson else 1
    are_positions = np.array_equal(values.to_numpy(), first_id + np.arange(len(values)))
    if not of_geojson:
        name = table.column_names[0]
        return FeatureIds(name, values, informative=not are_positions or name.casefold() != "fid")
    if "id" in table.column_names[1:2] and pa.types.is_string(table.column(1).type):
        return FeatureIds("id", table.column(1), informative=True, of_geojson=True)
    return FeatureIds("id", values, informative=not are_positions, of_geojson=True)


def _with_iso_dates(table: Any) -> Any:
    """Return the table with dates for the text that is written back exactly as it was read."""
    for place, field in enumerate(table.schema):
        if not pa.types.is_string(field.type):
            continue
        for pattern, kind in _ISO_TYPES.items():
            if pc.all(pc.match_substring_regex(table.column(place), f"^{pattern}$")).as_py():
                with suppress(pa.ArrowInvalid):
                    table = table.set_column(place, field.name, table.column(place).cast(kind))
                break
    return table


def read_parquet(file: FileReference) -> ArrowLayer:
    """Return the table of a Parquet file, with the primary geometry of GeoParquet."""
    import geopandas
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(file.path)
        geo_metadata = (table.schema.metadata or {}).get(b"geo")
        geometry_columns = json.loads(geo_metadata)["columns"] if geo_metadata else {}
        frame = None
        if geometry_columns:
            frame = geopandas.read_parquet(file.path, columns=list(geometry_columns))
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"cannot read {file.name} as Parquet: {error}") from None
    # pandas' own note on the columns would not fit a copy that has more.
    table = table.replace_schema_metadata()
    if frame is None:
        return ArrowLayer(file.name, table)
    primary = frame.active_geometry_name
    for name in geometry_columns.keys() - {primary}:
        place = table.column_names.index(name)
        table = table.set_column(place, name, pa.array(as_wkt(frame[name])))
    # A column of bounding boxes is only an index. It is the first step of the path to their xmin.
    xmin_path = geometry_columns[primary].get("covering", {}).get("bbox", {}).get("xmin", [])
    table = table.drop_columns([primary, *xmin_path[:1]])
    crs = frame.crs.to_wkt() if frame.crs else None
    return ArrowLayer(file.name, table, Geometry.of(frame.geometry.to_numpy()), crs)
