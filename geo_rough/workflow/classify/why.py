"""The `why` job: the values at one place, the rule that decided, and the others that matched."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.column import Category, Column
from ...core.predict.explain import Explanation, explain
from ...core.rules.rule import RuleSet
from ...errors import InputError
from ...options import check_options, option
from ...present.assessment_text import explanation_data, why_text
from ...present.summaries import printable
from ...progress import SILENT
from ...spatial.backend import POLYGON, Backend, Layer
from ...spatial.evaluate import CellColumns, feature_columns
from ...spatial.filters import select
from ...spatial.grid import Window, extent_text
from ...spatial.ground import point_map
from ...spatial.rows import Features
from ...spatial.sources import as_layer
from ..model.map_grid import map_cells
from ..model.model import Model
from ..model.rebind import Binding, Rebinding, rebind
from ..option_text import point_from
from ..shared_options import cell_size_option, grid_option
from ..table.field_checks import on_scales


@dataclass(frozen=True)
class Place:
    """The place to explain: a coordinate, or in a layer also a filter or a row."""

    layer: object = None
    rebinding: Rebinding = field(default_factory=Rebinding)

    at: tuple[float, ...] | None = option(
        None,
        "Point",
        "A coordinate, in the CRS of the map or of the layer.",
        metavar="X,Y",
        parse=point_from,
    )
    crs: str | None = option(
        None, "CRS", "That of the coordinate, such as EPSG:4326 for longitude,latitude."
    )
    where: str | None = option(
        None, "Filter", 'The one feature that passes, as in "id = 12".', metavar="FILTER"
    )
    row: int | None = option(None, "Row", "A feature's position, from 1.", metavar="N", at_least=1)
    grid: Any = grid_option()
    cell_size: float | None = cell_size_option()

    def __post_init__(self) -> None:
        check_options(self)
        ways = [way for way in (self.at, self.where, self.row) if way is not None]
        if len(ways) != 1:
            raise InputError("say where: give one of a coordinate, a filter and a row")
        if self.layer is None and self.at is None:
            raise InputError("a filter or a row needs the layer too")

    def point(self, backend: Backend, crs: str | None) -> tuple[Array, Array]:
        """Return the coordinate in a CRS, as arrays of one x and one y."""
        x, y = np.array(self.at, float)[:, None]
        project = point_map(backend, self.crs, crs)
        return project(x, y) if project else (x, y)


@dataclass(frozen=True, repr=False)
class Why:
    """Why one cell or feature gets its class. Print it to read the explanation.

    `why` returns one.

    Attributes
    ----------
    place : str
        The cell or the feature, in words.
    values : dict
        The value there of each attribute that the rules use, or None where it is missing.
    explanation : Explanation
        The decision: its `region`, its `cf`, the deciding `rule`, the conditions of a closest
        rule that are `unmet`, and the `others` that match.
    nodata : bool
        Whether the map is blank there, as a raster has no data.
    rules : RuleSet
        All the model's rules.

    Examples
    --------
    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> plots = pd.DataFrame({"soil": ["peat", "sand"] * 5, "cover": ["marsh", "dune"] * 5})
    >>> model = gr.fit(plots, "cover")
    >>> why = gr.why(model, plots, row=1)
    >>> why
    Place:      row 1 of the layer
    Values:     soil = peat
    Class:      marsh (positive, CF 1.00)
    Rule:       2. IF soil = peat THEN marsh (CF 1.00, 5 rows, weight 2.8)
    <BLANKLINE>
    For marsh, a sum of 2.8:
      2. IF soil = peat THEN marsh (CF 1.00, 5 rows, weight 2.8)
    >>> why.values
    {'soil': 'peat'}
    >>> why.explanation.region
    'positive'
    """

    place: str
    values: dict[str, Category | None]
    explanation: Explanation
    nodata: bool
    rules: RuleSet

    def to_dict(self) -> dict[str, Any]:
        """Return the explanation as plain data, such as JSON can hold.

        Returns
        -------
        dict
            The keys are place, values, nodata, class, name, region, cf, rule, unmet and
            other_rules. Rules that vote add votes, which is each class's sum. Ordered classes
            add lower and upper.

        Examples
        --------
        >>> import pandas as pd
        >>> import geo_rough as gr
        >>> plots = pd.DataFrame({"soil": ["peat", "sand"] * 5, "cover": ["marsh", "dune"] * 5})
        >>> data = gr.why(gr.fit(plots, "cover"), plots, row=2).to_dict()
        >>> data["class"], data["cf"], data["other_rules"]
        ('dune', 1.0, [])
        """
        data = {"place": self.place, "values": self.values, "nodata": self.nodata}
        return data | explanation_data(self.explanation, self.rules)

    def __repr__(self) -> str:
        return printable(why_text(self.to_dict(), self.rules))


@dataclass(frozen=True)
class _Reading:
    """The attributes at one place, as columns of one row."""

    place: str
    columns: dict[str, Column]
    nodata: bool = False


def why_job(backend: Backend, model: Model, place: Place) -> Why:
    """Return why the model gives a cell or a feature its class."""
    binding = rebind(backend, model, place.rebinding)
    if place.layer is None:
        reading = _read_cell(backend, model, binding, place)
    else:
        reading = _read_feature(backend, binding, place)
    values = {name: column.to_list()[0] for name, column in reading.columns.items()}
    explanation = explain(model.rules, on_scales(reading.columns, model.rules.scales))
    return Why(reading.place, values, explanation, reading.nodata, model.rules)


def _read_cell(backend: Backend, model: Model, binding: Binding, place: Place) -> _Reading:
    cells = map_cells(backend, model, binding, place.grid, place.cell_size)
    # A coordinate that the map's CRS cannot hold becomes infinite.
    with np.errstate(invalid="ignore"):
        x, y = place.point(backend, cells.crs)
        cols, rows = np.floor(cells.grid.to_cells(x, y))
    if not cells.grid.window.holds(rows, cols)[0]:
        raise InputError(
            f"{place.at} is off the map ({extent_text(cells.bounds)}); "
            "give x before y, and its CRS if that differs"
        )
    row = int(rows[0])
    col = int(cols[0])
    read = CellColumns(binding.attributes, cells, binding.sources)
    tile = read(Window(row, col, 1, 1))
    words = f"the cell in row {row + 1} and column {col + 1}"
    return _Reading(words, tile.columns, nodata=tile.any_gap() is not None)


def _read_feature(backend: Backend, binding: Binding, place: Place) -> _Reading:
    layer = as_layer(backend.open(place.layer, "the layer"), "the layer to explain")
    features = Features(backend, layer)
    rows = _chosen_row(backend, layer, features, place)
    columns = feature_columns(binding.attributes, features.take(rows), binding.sources, SILENT)
    return _Reading(f"row {rows[0] + 1:,} of {layer.name}", columns)


def _chosen_row(backend: Backend, layer: Layer, features: Features, place: Place) -> Array:
    """Return the position of the one feature that is meant, as an array of one item."""
    if place.at is not None:
        x, y = place.point(backend, layer.crs)
        rows, distances = backend.points(x, y).nearest(features.shapes)
        row = rows[0]
        # A point or a line need only be the nearest, but a polygon must hold the coordinate.
        if row < 0 or (distances[0] > 0 and features.shapes.dimensions()[row] == POLYGON):
            raise InputError(
                f"no feature of {layer.name} ({extent_text(features.bounds)}) is at {place.at}"
            )
        return rows
    if place.row is not None:
        if not 1 <= place.row <= len(layer):
            raise InputError(f"{layer.name} has rows 1 to {len(layer):,}, and no row {place.row}")
        return np.array([place.row - 1])
    rows = np.flatnonzero(select(layer, place.where))
    if len(rows) > 1:
        raise InputError(
            f"{len(rows):,} features of {layer.name} pass {place.where!r}; narrow it to one"
        )
    return rows
