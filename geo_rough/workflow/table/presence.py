"""Presence-only training: events, and a background that is drawn at random."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...errors import InputError, note
from ...progress import Progress
from ...spatial.evaluate import CellColumns, Tile
from ...spatial.kinds import Distance
from ...spatial.masks import Mask
from ...spatial.rows import Cells, Features
from ...spatial.surfaces.zonal import at_cells, by_tile
from .cells import LabelledCells

CLASSES = ("background", "event")
_USUAL_CELLS_APART, _MAX_DRAWS = 3, 20_000_000


@dataclass(frozen=True)
class Presence:
    background: int | None = None
    """How many cells to draw. By default as many as the events have."""
    exclusion: float | None = None
    """Metres around the events where none is drawn. By default three cells."""

    def __post_init__(self) -> None:
        if (self.background is not None and self.background < 1) or (self.exclusion or 0) < 0:
            raise InputError("the background needs 1 cell or more, and the exclusion 0 m or more")


def with_background(
    events: LabelledCells,
    features: Features,
    cells: Cells,
    read: CellColumns,
    area: Mask | None,
    presence: Presence,
    progress: Progress,
) -> LabelledCells:
    """The events' cells, then cells of the study area that have data and lie apart from them."""
    wanted, width = presence.background or len(events.rows), cells.grid.width
    apart = (
        _USUAL_CELLS_APART * cells.cell_metres if presence.exclusion is None else presence.exclusion
    )
    shaped = features.take(features.shapes.dimensions() >= 0)
    distances = Distance("event", "events").for_cells(cells, shaped)

    def usable(places: Array) -> Array:
        rows, cols = np.divmod(places, width)
        good = area.at(cells, rows, cols) if area else np.ones(len(places), bool)
        for group in by_tile(rows, cols):
            if len(group := group[good[group]]):
                good[group] = at_cells(distances, rows[group], cols[group]).values > apart
            progress.check()
        if good.any():
            tile: Tile = read.at(rows[good], cols[good], progress)
            good[good] = True if (gaps := tile.any_gap()) is None else ~gaps
        return good

    seeded, total = np.random.RandomState(0), width * cells.grid.height
    tried, found, size = events.rows * width + events.cols, np.zeros(0, np.int64), 4 * wanted + 1000
    while len(found) < wanted and len(tried) < min(total, _MAX_DRAWS):
        drawn = (
            seeded.permutation(total) if size >= total else seeded.randint(0, total, size, np.int64)
        )
        drawn = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
        if len(drawn := drawn[~np.isin(drawn, tried)]):
            found = np.append(found, drawn[usable(drawn)])
        tried, size = np.append(tried, drawn), min(8 * size, _MAX_DRAWS)
    if not len(found):
        raise InputError(
            f"no cell of the study area with data lies more than {apart:g} m from {features.name}; "
            "lower the exclusion distance"
        )
    rows, cols = np.divmod(np.sort(found[:wanted]), width)
    note(
        f"the background is {len(rows):,} seeded random cells, more than {apart:g} m from any event"
    )
    return LabelledCells(
        np.append(events.rows, rows),
        np.append(events.cols, cols),
        Column(np.append(events.labels.values, 0 * rows), CLASSES),
        np.append(events.features, 0 * rows - 1),
    )
