"""Geometry for a table that has coordinate columns, or a WKT column."""

from dataclasses import replace

import numpy as np
import shapely

from ..errors import InputError
from ..references import FileReference
from ..spatial.coordinates import IN_DEGREES, PROJECTED
from ..spatial.filters import field_of
from .layers import ArrowLayer, Geometry


def located(layer: ArrowLayer, file: FileReference) -> ArrowLayer:
    """Longitude and latitude are WGS 84. Other coordinates get their CRS from the path."""
    fields = {name.casefold(): name for name in layer.fields}
    named = "x" in file.options or "y" in file.options
    given = file.options.get("x", "x"), file.options.get("y", "y")
    for pair in (
        [given] if named else [p for p in (*IN_DEGREES, *PROJECTED) if set(p) <= set(fields)]
    ):
        columns = [field_of(layer, name) for name in pair]
        if any(column.categories is not None for column in columns):
            if named:
                raise InputError(
                    f"{pair[0]!r} and {pair[1]!r} in {layer.name} must hold only numbers"
                )
            continue
        x, y = (column.floats().astype(np.float64) for column in columns)
        points = shapely.points(np.nan_to_num(x), np.nan_to_num(y))
        points[~np.isfinite(x + y)] = None
        degrees = tuple(map(str.casefold, pair)) in IN_DEGREES and not (np.abs(y) > 90).any()
        return replace(
            layer,
            geometry=Geometry.of(points, in_fields=True),
            crs="EPSG:4326" if degrees else None,
        )
    if "wkt" in fields:
        try:
            geometries = shapely.from_wkt(np.array(field_of(layer, "wkt").to_list(), object))
        except (shapely.errors.GEOSException, TypeError, NotImplementedError) as error:
            raise InputError(f"the WKT column of {layer.name} cannot be read: {error}") from None
        return replace(layer.without([fields["wkt"]]), geometry=Geometry.of(geometries))
    return layer
