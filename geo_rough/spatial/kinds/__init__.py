"""The attribute kinds. Each is written once, for features and for cells."""

from .base import Attribute
from .own import Area, Compactness, Field, Length
from .proximity import Direction, Distance, Nearest
from .raster import Aspect, Band, ClassDistance, Focal, NormalizedDifference, Raster, Slope
from .surroundings import Count, LineLength, Neighbours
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

KINDS: dict[str, type[Attribute]] = {
    kind.kind: kind
    for kind in (
        *(Field, Area, Length, Compactness),
        *(Distance, Direction, Nearest, Count, LineLength, Neighbours),
        *(Inside, Share, Zone, Relation),
        *(Raster, Band, Slope, Aspect, Focal, ClassDistance, NormalizedDifference),
    )
}
