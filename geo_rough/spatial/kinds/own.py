"""The attributes of a feature's own fields and shape."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.column import Column
from ..rows import Features
from .base import METRE_DIGITS, OwnAttribute


@dataclass(frozen=True)
class Field(OwnAttribute):
    """Take a field of the layer as it is.

    A plain string in a list of attributes means the same. Use the class to rename the field, to
    bin it, or to say that its numbers are codes. Blank text is missing. Cells have no fields.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : None
        It must be left out, as the value comes from the feature itself.
    field : str, optional
        The field to read, in any case. The default is `name`.
    text : bool, default False
        Whether to take the cells of a CSV file as they were typed, even if they look like numbers.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"ZONE_ID": [11, 12, 11], "use": ["farm", "town", "farm"]})
    >>> zone = gr.Field("zone", field="ZONE_ID", categorical=True)
    >>> gr.table(plots, "use", [zone]).to_frame()
       zone   use
    0    11  farm
    1    12  town
    2    11  farm
    """

    kind = "field"
    needs_place = False
    _: KW_ONLY
    field: str | None = None
    text: bool = False

    def of(self, features: Features) -> Column:
        """Return the field's value for each feature."""
        return features.column(self.field or self.name, text=self.text)


@dataclass(frozen=True)
class Area(OwnAttribute):
    """Measure the area of each feature, in square metres on the ground.

    The unit does not depend on the layer's CRS. Points and lines have an area of 0. It describes
    features, and not cells.

    Parameters
    ----------
    name : str, default "area"
        What tables and rules call the attribute.
    source : None
        It must be left out, as the value comes from the feature itself.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> area = gr.Area()
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [area])
    >>> table.to_frame().head(3)
            area land_use
    0   2891.000   forest
    1  22589.080   forest
    2  24855.385   forest
    """

    kind = "area"
    unit = "m²"
    name: str = "area"

    def of(self, features: Features) -> Column:
        """Return the square metres of each feature."""
        return Column(features.on_ground().areas().round(METRE_DIGITS))


@dataclass(frozen=True)
class Length(OwnAttribute):
    """Measure the length of a line or the perimeter of a polygon, in metres on the ground.

    The unit does not depend on the layer's CRS. Points have a length of 0. It describes features,
    and not cells.

    Parameters
    ----------
    name : str, default "length"
        What tables and rules call the attribute.
    source : None
        It must be left out, as the value comes from the feature itself.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> perimeter = gr.Length("perimeter")
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [perimeter])
    >>> table.to_frame().head(3)
       perimeter land_use
    0    312.594   forest
    1    595.549   forest
    2    623.862   forest
    """

    kind = "length"
    unit = "m"
    name: str = "length"

    def of(self, features: Features) -> Column:
        """Return the metres along or around each feature."""
        return Column(features.on_ground().lengths().round(METRE_DIGITS))


@dataclass(frozen=True)
class Compactness(OwnAttribute):
    """Measure how round each polygon is, as 4π · area / perimeter² (Polsby and Popper).

    The value has no unit. It is 1 for a circle, 0.785 for a square, and near 0 for a sliver. It is
    missing for points and lines. It describes features, and not cells.

    Parameters
    ----------
    name : str, default "compactness"
        What tables and rules call the attribute.
    source : None
        It must be left out, as the value comes from the feature itself.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> compactness = gr.Compactness()
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [compactness])
    >>> table.to_frame().head(3)
       compactness land_use
    0     0.371790   forest
    1     0.800338   forest
    2     0.802516   forest
    """

    kind = "compactness"
    name: str = "compactness"

    def of(self, features: Features) -> Column:
        """Return the compactness of each feature."""
        shapes = features.on_ground()
        areas = shapes.areas()
        perimeters = np.where(areas > 0, shapes.lengths(), np.nan)
        return Column((4 * np.pi * areas / perimeters**2).round(6))
