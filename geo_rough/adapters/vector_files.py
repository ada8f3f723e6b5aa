"""Reading vector files: GDAL's formats through pyogrio, and GeoParquet."""

import functools
import warnings
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ..core.columns import Array
from ..errors import InputError
from ..references import FileReference, choose_layer
from .layers import ArrowLayer, Geometry


def check_plain_path(path: Path) -> None:
    """pyogrio parses a path as a URL, and would use another file."""
    if "!" in str(path) or ";" in path.name:
        raise InputError(
            f"the path of the layer {path.name} has a '!' or ';'; rename it or its folder"
        )


def read_vector(file: FileReference) -> ArrowLayer:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    check_plain_path(file.path)
    # GDAL 3.12's fast path for FlatGeobuf gives a corrupt array where a geometry is null.
    pyogrio.set_gdal_config_options({"OGR_FLATGEOBUF_STREAM_BASE_IMPL": "YES"})
    try:
        with warnings.catch_warnings():
            # These concern only the declared geometry type and GeoJSON ids, neither of them used.
            warnings.filterwarnings("ignore", "Measured|Several features with id")
            # Listing the layers of a GeoJSON file would parse all of it once more.
            single = (
                file.path.suffix.lower() in (".geojson", ".json")
                and "layername" not in file.options
            )
            name = (
                None
                if single
                else choose_layer(file, [row[0] for row in pyogrio.list_layers(file.path)])
            )
            keyed = file.path.suffix.lower() == ".gpkg"
            options = {"layer": name, "encoding": file.options.get("encoding")}
            meta, table = pyogrio.read_arrow(file.path, return_fids=keyed, **options)
        table.validate(full=True)
    except (DataSourceError, DataLayerError, OSError) as error:
        raise InputError(f"cannot read {file.name} as a layer or a raster: {error}") from None
    except (pa.ArrowInvalid, UnicodeDecodeError):
        raise InputError(
            f"{file.name} is not in UTF-8; name its encoding: '{file.path}|encoding=cp1252'"
        ) from None
    ids = None
    if keyed:
        ids, table = (table.column_names[0], table.column(0)), table.remove_column(0)
    if meta["geometry_type"] is None:
        return ArrowLayer(file.name, table, feature_ids=ids)
    stored = pa.chunked_array(
        [getattr(c, "storage", c) for c in table.columns[-1].chunks], pa.binary()
    )

    @functools.cache
    def linear() -> Array:
        wkb: Any = stored.to_numpy()
        if any(code % 1000 > 7 for code in wkb_types(stored)):
            # pyogrio's plain reader turns curves into lines.
            wkb = pyogrio.raw.read(file.path, columns=[], **options)[2]
        return shapely.from_wkb(wkb, on_invalid="fix")  # type: ignore[no-any-return]

    table = table.remove_column(table.num_columns - 1)
    return ArrowLayer(
        file.name, table, Geometry(linear, lambda: stored), meta["crs"], feature_ids=ids
    )


def wkb_types(wkb: Any) -> set[int]:
    """The ISO type codes in an array of WKB, where Z adds 1000 and M 2000."""
    heads = set(pc.binary_slice(wkb, 0, 5).unique().drop_null().to_pylist())
    codes = {int.from_bytes(head[1:], "little" if head[0] else "big") for head in heads}
    return {code % 2**31 + 1000 * (code >> 31) for code in codes}


def read_parquet(file: FileReference) -> ArrowLayer:
    import geopandas
    import pandas
    import pyarrow.parquet

    try:
        if b"geo" not in (pyarrow.parquet.read_schema(file.path).metadata or {}):
            return ArrowLayer(file.name, pyarrow.parquet.read_table(file.path))
        frame = geopandas.read_parquet(
            file.path, to_pandas_kwargs={"types_mapper": pandas.ArrowDtype}
        )
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"cannot read {file.name} as Parquet: {error}") from None
    return ArrowLayer.from_frame(frame.reset_index(drop=frame.index.name is None), file.name)
