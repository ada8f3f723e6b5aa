"""The attribute kinds. Each is written once, for features and for cells."""

from .bands import Band, NormalizedDifference, Raster
from .base import Attribute
from .nearby_cells import ClassDistance, Focal
from .own import Area, Compactness, Field, Length
from .proximity import Direction, Distance, Nearest
from .surroundings import Count, LineLength, Neighbours
from .terrain import Aspect, Slope
from .topology import Inside, Relation, Share, Zone

__all__ = [
    "KINDS",
    "Area",
    "Aspect",
    "Attribute",
    "Band",
    "ClassDistance",
    "Compactness",
    "Count",
    "Direction",
    "Distance",
    "Field",
    "Focal",
    "Inside",
    "Length",
    "LineLength",
    "Nearest",
    "Neighbours",
    "NormalizedDifference",
    "Raster",
    "Relation",
    "Share",
    "Slope",
    "Zone",
]

_OF_THE_FEATURE = (Field, Area, Length, Compactness)
_BY_NEARNESS = (Distance, Direction, Nearest, Count, LineLength, Neighbours)
_BY_OVERLAY = (Inside, Share, Zone, Relation)
_OF_A_RASTER = (Raster, Band, Slope, Aspect, Focal, ClassDistance, NormalizedDifference)

KINDS: dict[str, type[Attribute]] = {
    kind.kind: kind for kind in _OF_THE_FEATURE + _BY_NEARNESS + _BY_OVERLAY + _OF_A_RASTER
}
"""This maps the `kind` of a recipe or a stored model to its class."""
