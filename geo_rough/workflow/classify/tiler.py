"""The tile function: from a window of the grid to its results. Threads and Dask both run it."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Array, look_up
from ...core.predict.first_match import NO_CLASS
from ...errors import InputError
from ...paths import absolute
from ...spatial.backend import Backend
from ...spatial.evaluate import CellColumns
from ...spatial.grid import Window
from ...spatial.masks import Mask
from ...spatial.surfaces.focal import majority
from ..model.map_grid import map_cells
from ..model.model import Model
from ..model.rebind import rebind
from ..output.contents import MapStyle, map_styles, with_pictured
from ..output.rasters import MapCells
from ..output.zones import Zones
from .applier import RuleApplier
from .drift import DriftMonitor
from .request import Classification
from .result import Decisions
from .tally import Tally


@dataclass(frozen=True, eq=False)
class TileResult:
    """The cell values of each output in one window, and their tally."""

    arrays: dict[str, Array]
    tally: Tally


class Tiler:
    """The function that classifies any window of a request's grid. Threads can share it.

    Attributes
    ----------
    binding : Binding
        The model's attributes, and the data that they are read from.
    cells : Cells
        The map's grid.
    windows : list of Window
        The tiles that cover it.
    contents : list of str
        The outputs to write.
    basis : Basis
        What they are made from, with the zones settled.
    styles : dict of str to MapStyle
        The style of each array of a tile. A survey has more arrays than it writes.
    """

    def __init__(self, backend: Backend, model: Model, request: Classification) -> None:
        self._request = request
        self.binding = rebind(backend, model, request.rebinding)
        for attribute in self.binding.attributes:
            if attribute.features_only:
                raise InputError(
                    f"the rules use {attribute.name!r}, which only features have; "
                    "classify a layer, or give a raster with a band of that name"
                )
        mask = None if request.mask is None else Mask(backend, request.mask)
        self.cells = map_cells(backend, model, self.binding, request.grid, request.cell_size, mask)
        columns = CellColumns(self.binding.attributes, self.cells, self.binding.sources)
        inside = mask.cells(self.cells) if mask else None
        self._read = MapCells(columns, inside, request.fill_gaps)
        self._applier = RuleApplier(model.rules, request)
        self.contents = request.contents(model.rules)
        self.windows = self._read.windows(self.cells.grid, request.tile_size)
        zones = None if request.score is None else Zones.of(request.zones, self._sample_scores())
        self.basis = self._applier.basis(zones)
        styled = with_pictured(self.contents) if request.survey else self.contents
        self.styles = map_styles(styled, self.basis)
        self._cell_hectares = self.cells.hectares() if request.survey else None

    @property
    def written_styles(self) -> dict[str, MapStyle]:
        """The style of each output that is written."""
        return {content: self.styles[content] for content in self.contents}

    def __call__(self, window: Window) -> TileResult:
        """Return the outputs and the tally of a window."""
        if self._request.majority:
            decisions, drift = self._decide_and_smooth(window, self._request.majority)
        else:
            decisions, drift = self._decide(window)
        arrays = {
            content: decisions.values(content, style).reshape(window.shape)
            for content, style in self.styles.items()
        }
        return TileResult(arrays, self._applier.tally(decisions, drift, self._hectares(window)))

    def _sample_scores(self) -> Array:
        """Return scores to cut zones from, as those must be known before any tile is written."""
        zones = self._request.zones
        if zones and not zones.method:
            return np.zeros(0, np.uint16)
        scores = []
        for window in self.cells.grid.probes():
            decisions, _ = self._decide(window)
            if decisions.score is not None:
                scores.append(decisions.score)
        return np.concatenate(scores)

    def _decide(self, window: Window, halo: Array | None = None) -> tuple[Decisions, DriftMonitor]:
        tile, skip = self._read(window)
        if tile is None:
            return self._applier.all_skipped(window.height * window.width), DriftMonitor()
        return self._applier.decide(tile.columns, skip, halo)

    def _decide_and_smooth(self, window: Window, size: int) -> tuple[Decisions, DriftMonitor]:
        """Decide the window and a halo around it, so that the filter does not see tiles' edges."""
        outer = window.grown(size // 2).clipped(self.cells.grid.window) or window
        inner = window.within(outer)
        halo = np.ones(outer.shape, bool)
        halo[inner] = False
        decisions, drift = self._decide(outer, halo.ravel())
        outcome = self._smoothed(decisions.outcome.reshape(outer.shape), size)
        score = decisions.score
        if score is not None:
            score = score.reshape(outer.shape)[inner].ravel()
        return Decisions(outcome[inner].ravel(), score), drift

    def _smoothed(self, outcome: Array, size: int) -> Array:
        """Return the outcomes after a majority filter. A cell whose class stays keeps its own."""
        applier = self._applier
        class_of_outcome = np.append(applier.outcomes.classes, NO_CLASS).astype(np.int16)
        classes = look_up(class_of_outcome, outcome)
        commonest = majority(classes, len(applier.rules.classes), size)
        return np.where(commonest == classes, outcome, commonest + np.int32(applier.first_smoothed))

    def _hectares(self, window: Window) -> Array | None:
        """Return the area of each cell, or one area for all. On some grids it differs by row."""
        hectares = self._cell_hectares
        if hectares is None or hectares.size == 1:
            return hectares
        return hectares[window.row : window.row + window.height].repeat(window.width)


def portable(
    model: Model, request: Classification, tiler: Tiler | None = None
) -> tuple[Model, Classification]:
    """Return a model and a request that can be sent to another process.

    They have absolute paths, no training data and no output. With a `tiler` they also have its
    zones, so that every process cuts the score alike.
    """
    rebinding = replace(
        request.rebinding,
        sources={name: absolute(source) for name, source in request.rebinding.sources.items()},
        rasters=[absolute(raster) for raster in request.rebinding.rasters],
    )
    zones = request.zones
    if tiler and tiler.basis.zones:
        zones = tiler.basis.zones.bins
    request = replace(
        request,
        rebinding=rebinding,
        zones=zones,
        mask=absolute(request.mask),
        grid=absolute(request.grid),
        output=None,
    )
    return replace(model, labels=None), request
