"""Geometry for a table that has coordinate columns, or a column of WKT or GeoJSON."""

from dataclasses import replace

import numpy as np
import shapely

from ...errors import InputError
from ...paths import FileReference
from ...spatial.files.coordinates import placing_of
from .layers import ArrowLayer, Geometry


def located(layer: ArrowLayer, file: FileReference) -> ArrowLayer:
    """Return the table with the geometry that its own fields give it, if they give any."""
    placing = placing_of(layer, layer.texts, file.options)
    if placing is None:
        return layer
    if placing.x is not None and placing.y is not None:
        geometries = shapely.points(np.nan_to_num(placing.x), np.nan_to_num(placing.y))
        geometries[~np.isfinite(placing.x + placing.y)] = None
    else:
        parse = shapely.from_geojson if placing.is_geojson else shapely.from_wkt
        try:
            geometries = parse(np.array(placing.texts, object))
        except (shapely.errors.GEOSException, NotImplementedError) as error:
            raise InputError(
                f"the geometry in {placing.fields[0]!r} of {layer.name} cannot be read: {error}"
            ) from None
    return replace(layer, geometry=Geometry.of(geometries), crs=placing.crs, placing=placing.fields)
