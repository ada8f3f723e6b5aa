"""Presence-only training: events, and a background that is drawn at random."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...errors import InputError, note
from ...progress import Progress
from ...spatial.evaluate import CellColumns
from ...spatial.kinds import Distance
from ...spatial.masks import Mask
from ...spatial.rows import Cells, Features
from ...spatial.surfaces.zonal import at_cells, by_tile
from .cells import NO_FEATURE, LabelledCells

EVENT_CLASS = "event"
CLASSES = ("background", EVENT_CLASS)
BACKGROUND = CLASSES.index("background")
EVENT = CLASSES.index(EVENT_CLASS)
_USUAL_CELLS_APART = 3
_MAX_DRAWS = 20_000_000


@dataclass(frozen=True)
class Presence:
    """How a background is drawn."""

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
    """Return the events' cells, then random cells of the area that have data and lie apart."""
    count = presence.background or len(events.rows)
    width = cells.grid.width
    exclusion = presence.exclusion
    if exclusion is None:
        exclusion = _USUAL_CELLS_APART * cells.cell_metres
    with_geometry = features.take(features.shapes.dimensions() >= 0)
    distances = Distance("event", "events").for_cells(cells, with_geometry)

    def are_usable(places: Array) -> Array:
        rows, cols = np.divmod(places, width)
        usable = area.at(cells, rows, cols) if area else np.ones(len(places), bool)
        for in_tile in by_tile(rows, cols):
            group = in_tile[usable[in_tile]]
            if len(group):
                usable[group] = at_cells(distances, rows[group], cols[group]).values > exclusion
            progress.check()
        if usable.any():
            gaps = read.at(rows[usable], cols[usable], progress).any_gap()
            if gaps is not None:
                usable[usable] = ~gaps
        return usable

    of_events = events.rows * width + events.cols
    background = _draw(count, width * cells.grid.height, of_events, are_usable)
    if not len(background):
        raise InputError(
            f"no cell of the study area with data lies more than {exclusion:g} m from "
            f"{features.name}; lower the exclusion distance"
        )
    rows, cols = np.divmod(np.sort(background), width)
    note(
        f"the background is {len(rows):,} seeded random cells, "
        f"more than {exclusion:g} m from any event"
    )
    return LabelledCells(
        np.append(events.rows, rows),
        np.append(events.cols, cols),
        Column(np.append(events.labels.values, np.full_like(rows, BACKGROUND)), CLASSES),
        np.append(events.features, np.full_like(rows, NO_FEATURE)),
    )


def _draw(count: int, total: int, tried: Array, are_usable: Callable[[Array], Array]) -> Array:
    """Return up to `count` usable numbers below `total`, drawn in ever larger batches."""
    generator = np.random.RandomState(0)
    accepted = np.zeros(0, np.int64)
    batch = 4 * count + 1000
    while len(accepted) < count and len(tried) < min(total, _MAX_DRAWS):
        if batch >= total:
            drawn = generator.permutation(total)
        else:
            drawn = generator.randint(0, total, batch, np.int64)
        _, first_draws = np.unique(drawn, return_index=True)
        drawn = drawn[np.sort(first_draws)]
        drawn = drawn[~np.isin(drawn, tried)]
        if len(drawn):
            accepted = np.append(accepted, drawn[are_usable(drawn)])
        tried = np.append(tried, drawn)
        batch = min(8 * batch, _MAX_DRAWS)
    return accepted[:count]
