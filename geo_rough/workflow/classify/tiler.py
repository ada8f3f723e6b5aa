"""The tile function: from a window of the grid to its results. Threads and Dask both run it."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Array, look_up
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
from ..output.contents import map_styles, with_pictured
from ..output.rasters import MapCells
from ..output.zones import Zones
from .drift import Watch
from .request import Classification
from .result import Decisions, Run, Tally


@dataclass(frozen=True, eq=False)
class TileResult:
    arrays: dict[str, Array]
    tally: Tally


class Tiler:
    def __init__(self, backend: Backend, model: Model, job: Classification) -> None:
        self._job, self.bound = job, rebind(backend, model, job.rebinding)
        for attribute in self.bound.attributes:
            if attribute.features_only:
                raise InputError(
                    f"the rules use {attribute.name!r}, which only features have; "
                    "classify a layer, or give a raster with a band of that name"
                )
        area = None if job.mask is None else Mask(backend, job.mask)
        cells = self.cells = map_cells(backend, model, self.bound, job.grid, job.cell_size, area)
        columns = CellColumns(self.bound.attributes, cells, self.bound.sources)
        self._read = MapCells(columns, area.cells(cells) if area else None, job.fill_gaps)
        self.run, self.contents = Run(model.rules, job), job.contents(model.rules)
        self.windows = self._read.windows(cells.grid, job.tile_size)
        self.zones = None if job.score is None else Zones.of(job.zones, self._some_scores())
        styled = with_pictured(self.contents) if job.survey else self.contents
        self.styles = map_styles(styled, self.run.basis(self.zones))
        self._hectares = cells.hectares() if job.survey else None

    def _some_scores(self) -> Array:
        """For the zones, which must be known before the first tile is written."""
        if self._job.zones and not self._job.zones.method:
            return np.zeros(0, np.uint16)
        scores = (self._decide(window)[0].score for window in self.cells.grid.probes())
        return np.concatenate([each for each in scores if each is not None])

    def _decide(self, window: Window, halo: Array | None = None) -> tuple[Decisions, Watch]:
        tile, skip = self._read(window)
        if tile is None:
            return self.run.blank(window.height * window.width), Watch()
        return self.run(tile.columns, skip, halo)

    def _smoothed(self, window: Window, size: int) -> tuple[Decisions, Watch]:
        outer = window.grown(size // 2).clipped(self.cells.grid.window) or window
        inner, halo = window.within(outer), np.ones(outer.shape, bool)
        halo[inner] = False
        decided, watch = self._decide(outer, halo.ravel())
        outcome, count = decided.outcome.reshape(outer.shape), len(self.run.rules.classes)
        own = look_up(np.append(self.run.outcomes.classes, -1).astype(np.int16), outcome)
        usual = majority(own, count, size)
        outcome = np.where(usual == own, outcome, usual + np.int32(self.run.skipped - count))
        score = None if decided.score is None else decided.score.reshape(outer.shape)[inner].ravel()
        return Decisions(outcome[inner].ravel(), score), watch

    def __call__(self, window: Window) -> TileResult:
        size = self._job.majority
        decided, watch = self._smoothed(window, size) if size else self._decide(window)
        hectares = self._hectares
        if hectares is not None and hectares.size > 1:
            hectares = hectares[window.row : window.row + window.height].repeat(window.width)
        arrays = {
            c: decided.values(c, style).reshape(window.shape) for c, style in self.styles.items()
        }
        return TileResult(arrays, self.run.tally(decided, watch, hectares))


def portable(
    model: Model, job: Classification, tiler: Tiler | None = None
) -> tuple[Model, Classification]:
    """As another process needs them: with absolute paths, settled zones and no training data."""
    rebinding = replace(
        job.rebinding,
        sources={name: absolute(each) for name, each in job.rebinding.sources.items()},
        rasters=list(map(absolute, job.rebinding.rasters)),
    )
    zones = tiler.zones.bins if tiler and tiler.zones else job.zones
    paths = {"mask": absolute(job.mask), "grid": absolute(job.grid), "output": None}
    return replace(model, labels=None), replace(job, rebinding=rebinding, zones=zones, **paths)  # type: ignore[arg-type]
