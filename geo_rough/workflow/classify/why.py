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
from ...spatial.backend import Backend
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
    """A coordinate, or with a layer also a filter that one feature passes, or a row from 1."""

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
        if sum(each is not None for each in (self.at, self.where, self.row)) != 1:
            raise InputError("say where: give one of a coordinate, a filter and a row")
        if self.layer is None and self.at is None:
            raise InputError("a filter or a row needs the layer too")

    def point(self, backend: Backend, crs: str | None) -> tuple[Array, Array]:
        x, y = np.array(self.at, float)[:, None]
        project = point_map(backend, self.crs, crs)
        return project(x, y) if project else (x, y)


def _cell(
    backend: Backend, model: Model, bound: Binding, place: Place
) -> tuple[str, dict[str, Column], bool]:
    cells = map_cells(backend, model, bound, place.grid, place.cell_size)
    with np.errstate(invalid="ignore"):
        cols, rows = np.floor(cells.grid.to_cells(*place.point(backend, cells.crs)))
    if not cells.grid.window.holds(rows, cols)[0]:
        raise InputError(
            f"{place.at} is off the map ({extent_text(cells.bounds)}); "
            "give x before y, and its CRS if that differs"
        )
    row, col = int(rows[0]), int(cols[0])
    tile = CellColumns(bound.attributes, cells, bound.sources)(Window(row, col, 1, 1))
    return (
        f"the cell in row {row + 1} and column {col + 1}",
        tile.columns,
        tile.any_gap() is not None,
    )


def _feature(backend: Backend, bound: Binding, place: Place) -> tuple[str, dict[str, Column], bool]:
    layer = as_layer(backend.open(place.layer, "the layer"), "the layer to explain")
    features = Features(backend, layer)
    if place.at is not None:
        point = backend.points(*place.point(backend, layer.crs))
        rows, distances = point.nearest(features.shapes)
        if rows[0] < 0 or (distances[0] > 0 and features.shapes.dimensions()[rows[0]] == 2):
            raise InputError(
                f"no feature of {layer.name} ({extent_text(features.bounds)}) is at {place.at}"
            )
    elif place.row is not None:
        if not 1 <= place.row <= len(layer):
            raise InputError(f"{layer.name} has rows 1 to {len(layer):,}, and no row {place.row}")
        rows = np.array([place.row - 1])
    elif len(rows := np.flatnonzero(select(layer, place.where))) > 1:
        raise InputError(
            f"{len(rows):,} features of {layer.name} pass {place.where!r}; narrow it to one"
        )
    columns = feature_columns(bound.attributes, features.take(rows), bound.sources, SILENT)
    return f"row {rows[0] + 1:,} of {layer.name}", columns, False


@dataclass(frozen=True, repr=False)
class Why:
    place: str
    values: dict[str, Category | None]
    explanation: Explanation
    nodata: bool
    """Whether the map is blank there, as a raster has no data."""
    rules: RuleSet

    def to_dict(self) -> dict[str, Any]:
        own = {"place": self.place, "values": self.values, "nodata": self.nodata}
        return own | explanation_data(self.explanation, self.rules)

    def __repr__(self) -> str:
        return printable(why_text(self.to_dict(), self.rules))


def why_job(backend: Backend, model: Model, place: Place) -> Why:
    bound = rebind(backend, model, place.rebinding)
    of_cell = place.layer is None
    name, columns, nodata = (
        _cell(backend, model, bound, place) if of_cell else _feature(backend, bound, place)
    )
    values = {key: column.to_list()[0] for key, column in columns.items()}
    return Why(
        name,
        values,
        explain(model.rules, on_scales(columns, model.rules.scales)),
        nodata,
        model.rules,
    )
