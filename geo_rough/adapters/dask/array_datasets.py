"""Arrays as the engine's `Dataset`, so that they are read by the same rules as files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...spatial.grid import Grid, Window
from ...spatial.raster.datasets import Handles, Layout
from ...spatial.raster.facts import Overrides
from ...spatial.raster.fills import sampled_places
from ...spatial.raster.stored import RasterFile
from .array_bands import ArrayBand, bands_of, check_one_grid
from .array_grid import check_even, grid_of
from .cluster import optional

_GREY_AND_ALPHA = 2
_COLOURS_AND_ALPHA = 4


def array_raster(data: Any, name: str) -> RasterFile:
    """Return a DataArray or a Dataset as a raster, which computes only the windows it reads."""
    bands = bands_of(data)
    check_one_grid(bands)
    check_even(bands[0].data, name)
    if _can_end_in_alpha(bands) and (bands[-1].name or _is_8_bit_image(bands)):
        # As in a file, the engine then judges by its values whether the band is a mask.
        bands[-1] = bands[-1].changed(tagged_alpha=True)
    dataset = _WholeArray(name, grid_of(bands[0].data), bands)
    return RasterFile(name, dataset.handles(), Overrides())


def _can_end_in_alpha(bands: Sequence[ArrayBand]) -> bool:
    has_room = len(bands) in (_GREY_AND_ALPHA, _COLOURS_AND_ALPHA)
    return has_room and bands[-1].name.casefold() in ("", "alpha")


def _is_8_bit_image(bands: Sequence[ArrayBand]) -> bool:
    """Return whether GDAL would tag the last band as alpha. An array itself has no such tag."""
    last = bands[-1].data
    stored_type = last.encoding.get("rasterio_dtype", last.dtype)
    return len(bands) == _COLOURS_AND_ALPHA and stored_type == "uint8"


def _computed(variables: Sequence[Any]) -> list[Array]:
    """Return the values of xarray's variables. Those that share a Dask chunk compute it once."""
    arrays = [variable.data for variable in variables]
    if any(variable.chunks for variable in variables):
        arrays = optional("dask").compute(*arrays)
    return [np.array(array) for array in arrays]


class _ArrayDataset:
    """What arrays share, however their cells are fetched: they have no tags, tables or masks."""

    def __init__(self, name: str, grid: Grid, bands: Sequence[ArrayBand]) -> None:
        self._name = name
        self._grid = grid
        self._storages = [band.storage for band in bands]

    def handles(self) -> Handles:
        """Return handles that lend this one dataset to several threads at a time."""
        return Handles(self, lambda: self)

    def layout(self) -> Layout:
        """Return the grid, and the bands as their attributes describe them."""
        return Layout(self._grid, [storage.band for storage in self._storages])

    def tags(self, domain: str = "", band: int = 0) -> Mapping[str, str]:
        """Return no tags."""
        return {}

    def as_vrt(self) -> str:
        """Return a VRT with no table of colours or classes."""
        return "<VRTDataset/>"

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        """Return a window of some bands, as a file would store it."""
        places = [number - 1 for number in bands]
        return [
            self._storages[place].stored_numbers(values, self._name)
            for place, values in zip(places, self._fetch(places, window), strict=True)
        ]

    def _fetch(self, places: Sequence[int], window: Window) -> Sequence[Array]:
        """Return a window of the bands at some positions, from 0."""
        raise NotImplementedError

    def read_mask(self, band: int, window: Window) -> Array:
        """Return a mask in which every cell is valid."""
        return np.ones(window.shape, np.uint8)

    def close(self) -> None:
        """Do nothing, since the array is the caller's."""


class _WholeArray(_ArrayDataset):
    """An array of which any window can be read."""

    def __init__(self, name: str, grid: Grid, bands: Sequence[ArrayBand]) -> None:
        super().__init__(name, grid, bands)
        self._variables = [band.data.variable for band in bands]
        self._is_chunked = any(variable.chunks for variable in self._variables)
        self._sampled_rows, _ = sampled_places(grid, len(bands))

    def _fetch(self, places: Sequence[int], window: Window) -> Sequence[Array]:
        is_whole_row = window.shape == (1, self._grid.width)
        if self._is_chunked and is_whole_row and window.row in self._sampled_rows:
            row = self._sampled_rows.index(window.row)
            return [self._sample[place][[row]] for place in places]
        cells = window.within(self._grid.window)
        return _computed([self._variables[place][cells] for place in places])

    @cached_property
    def _sample(self) -> list[Array]:
        """The rows that fills are judged by. Read one by one, each would compute whole chunks."""
        return _computed([variable[self._sampled_rows] for variable in self._variables])


@dataclass(frozen=True, eq=False)
class _Block:
    window: Window
    arrays: Sequence[Array]


class BlockedArray(_ArrayDataset):
    """An array whose cells are handed over by Dask, a block at a time.

    Parameters
    ----------
    name : str
        For messages.
    grid : Grid
    bands : sequence of ArrayBand
    trained_bands : int
        How many bands the model's raster has. An array has no tag for alpha, so alpha shows as one
        band more than that.
    """

    def __init__(
        self, name: str, grid: Grid, bands: Sequence[ArrayBand], trained_bands: int
    ) -> None:
        self._has_alpha = len(bands) == trained_bands + 1 and _can_end_in_alpha(bands)
        if self._has_alpha:
            bands = [*bands[:-1], bands[-1].changed(tagged_alpha=True)]
        super().__init__(name, grid, bands)
        rows, cols = sampled_places(grid, len(bands))
        # Those of a Dask array are computed only if they are needed.
        self._sampled = [band.data.variable[rows, cols] for band in bands]
        self._blocks: list[_Block] = []

    @property
    def band_count(self) -> int:
        """The number of its bands, alpha included."""
        return len(self._storages)

    def as_raster(self) -> RasterFile:
        """Return the raster that reads the blocks which this array holds at the time."""
        overrides = Overrides(alpha="mask" if self._has_alpha else None)
        return RasterFile(self._name, self.handles(), overrides, sample=self._sample)

    @contextmanager
    def holding(self, window: Window, arrays: Sequence[Array]) -> Iterator[None]:
        """Make the cells of a window readable for a while, from an array for each band."""
        block = _Block(window, arrays)
        self._blocks.append(block)
        try:
            yield
        finally:
            self._blocks.remove(block)

    def _fetch(self, places: Sequence[int], window: Window) -> Sequence[Array]:
        # Other threads hold blocks too. Where two overlap they are equal, so any of them serves.
        for block in self._blocks.copy():
            if window.clipped(block.window) == window:
                cells = window.within(block.window)
                return [block.arrays[place][cells] for place in places]
        raise RuntimeError(f"an attribute reads {self._name} beyond the halo that it declares")

    def _sample(self) -> list[Array]:
        return [
            storage.stored_numbers(values, self._name)
            for storage, values in zip(self._storages, _computed(self._sampled), strict=True)
        ]
