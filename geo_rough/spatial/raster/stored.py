"""What a raster's stored numbers mean. Files, tiles and arrays are all read through this."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.column import Column
from ...errors import InputError, note
from ...threads import core_count
from ..grid import TILE, Window
from . import fills
from .datasets import Handles, StoredBand
from .facts import Overrides, bands_of, grid_of
from .legends import declared_classes

_MAX_HANDLES = 8
_FLOAT32_LIMIT = 3.4e38


class RasterFile:
    """This is a raster in physical units, with every kind of nodata missing.

    Parameters
    ----------
    name : str
        For messages.
    handles : Handles
    overrides : Overrides
    sample : callable, optional
        Gives every band at `fills.sampled_places`, for a raster that cannot be read by rows.
    table : callable, optional
        Gives the classes of an attribute table that lies in a file of its own.
    """

    def __init__(
        self,
        name: str,
        handles: Handles,
        overrides: Overrides,
        *,
        sample: Callable[[], Sequence[Array]] | None = None,
        table: Callable[[], Classes | None] = lambda: None,
    ) -> None:
        self.name = name
        self.handles = handles
        self._take_sample = sample
        self._table = table
        with handles.borrowed() as dataset:
            layout = dataset.layout()
            self.grid = grid_of(dataset, layout, overrides, name)
            stored = bands_of(dataset, layout, overrides)
        if not stored or any("complex" in band.dtype for band in stored):
            raise InputError(f"{name} has no band of real numbers; export the bands to a GeoTIFF")
        self.files = layout.files
        self.striped = layout.block_width >= self.grid.width
        tiles = self.grid.width * self.grid.height // (TILE[0] * TILE[1])
        handles.max_open = min(core_count(), tiles + 1, _MAX_HANDLES)
        self._stored = {band.number: band for band in stored}
        self._finds_fill = overrides.finds_fill
        # Threads may work one of these out twice, which does no harm.
        self._sampled: dict[int, Array] = {}
        self._is_fill: dict[tuple[int, int], bool] = {}
        self._collar: bool | None = None
        self._classes: dict[int, Classes | None] = {}
        self._noted: set[str] = set()
        self._alpha = self._alpha_mask(overrides.alpha)
        self.bands = [band for band in stored if band.number != self._alpha]

    def _alpha_mask(self, role: str | None) -> int | None:
        """Return the number of the alpha band, if it is really a mask.

        GDAL tags the fourth band of any 8-bit image as alpha, near infrared included.
        """
        tagged = [band.number for band in self._stored.values() if band.tagged_alpha]
        if not tagged or len(self._stored) == 1 or role == "band":
            return None
        alpha = tagged[0]
        if role == "mask" or fills.is_mask(self._sample()[alpha]):
            return alpha
        return None

    def classes(self, band: int) -> Classes | None:
        """Return the classes that a band declares, in its own file or in a table beside it."""
        if band not in self._classes:
            with self.handles.borrowed() as dataset:
                declared = declared_classes(dataset.as_vrt(), band)
            self._classes[band] = declared or self._table() or declared
        return self._classes[band]

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        """Return some bands, by their numbers, in a window that lies inside the raster."""
        stored_bands = [self._stored[number] for number in bands]
        arrays = self._read_stored(stored_bands, window)
        gaps = self._gaps(stored_bands, arrays, window)
        columns = []
        for band, values in zip(stored_bands, arrays, strict=True):
            column = _without_nodata(band, values)
            if gaps is not None:
                column = column.blank(gaps)
            if self._finds_fill:
                column = self._without_fill(band, column)
            columns.append(_physical(band, column))
        return columns

    def _read_stored(self, bands: Sequence[StoredBand], window: Window) -> Sequence[Array]:
        with self.handles.borrowed() as dataset:
            if len({band.dtype for band in bands}) == 1:
                return dataset.read([band.number for band in bands], window)
            return [dataset.read([band.number], window)[0] for band in bands]

    def _gaps(
        self, bands: Sequence[StoredBand], arrays: Sequence[Array], window: Window
    ) -> Array | None:
        """Return where every band is nodata, by an alpha band, a mask or a collar."""
        if self._alpha:
            # GDAL itself heeds an alpha band only as the second or fourth band.
            [alpha] = self._read_stored([self._stored[self._alpha]], window)
            return np.asarray(alpha == 0)
        if bands[0].masked:
            with self.handles.borrowed() as dataset:
                masked = np.asarray(dataset.read_mask(bands[0].number, window) == 0)
            return np.asarray(masked | self._collar_cells(bands, arrays, window))
        collar = self._collar_cells(bands, arrays, window)
        return collar if collar.any() else None

    def _collar_cells(
        self, bands: Sequence[StoredBand], arrays: Sequence[Array], window: Window
    ) -> Array:
        nowhere = np.zeros(1, bool)
        if not self._finds_fill or self._collar is False:
            return nowhere
        if any(values.min() > 0 for values in arrays):
            return nowhere
        zero = np.logical_and.reduce([values == 0 for values in arrays])
        if not zero.any() or not self._has_collar():
            return nowhere
        others = [band for band in self._good_bands() if band not in bands]
        if others:
            for values in self._read_stored(others, window):
                zero &= values == 0
        if zero.any():
            self._note_once(fills.COLLAR)
        return np.asarray(zero)

    def _good_bands(self) -> list[StoredBand]:
        return [band for band in self.bands if not band.bad] or self.bands

    def _has_collar(self) -> bool:
        if self._collar is None:
            bands = self._good_bands()
            declared = bands[0].nodata is not None or bands[0].masked
            self._collar = (
                not (declared and len(bands) < fills.IMAGE_BANDS)
                and self.has_empty_corner()
                and fills.has_collar([self._sample_of(band) for band in bands])
            )
        return self._collar

    def has_empty_corner(self) -> bool:
        """Return whether it may have a collar. Four cells cost far less than a sample."""
        if self._take_sample:
            return True
        bands = self._good_bands()
        for row in (0, self.grid.height - 1):
            for col in (0, self.grid.width - 1):
                cells = self._read_stored(bands, Window(row, col, 1, 1))
                columns = map(_without_nodata, bands, cells)
                if all(column.has_missing or not column.values.any() for column in columns):
                    return True
        return False

    def _without_fill(self, band: StoredBand, column: Column) -> Column:
        values = column.values
        # NaN would hide the extremes from min and max.
        low = np.fmin.reduce(values, axis=None).item()
        high = np.fmax.reduce(values, axis=None).item()
        if max(-low, high) > fills.HUGE:
            column = column.blank(np.abs(values) > fills.HUGE)
            self._note_once("a value near the limit of its type")
        candidates = fills.fill_candidates(band.dtype, extremes=band.nodata is None)
        for value in candidates:
            if not low <= value <= high or value == band.nodata:
                continue
            cells = values == value
            if not cells.any():
                continue
            key = band.number, value
            if key not in self._is_fill:
                self._is_fill[key] = self._judged(band, value, candidates)
            if self._is_fill[key]:
                column = column.blank(cells)
                self._note_once(f"{value}, which is far from all other values,")
        return column

    def _judged(self, band: StoredBand, value: int, candidates: Sequence[int]) -> bool:
        """Return whether a value is a fill: far from the others, and not a named class."""
        if not fills.is_fill(value, self._sample_of(band), candidates):
            return False
        name = (self.classes(band.number) or Classes()).name_of.get(value)
        return name is None or fills.NAMES_NODATA.fullmatch(name) is not None

    def _note_once(self, what: str) -> None:
        if what not in self._noted:
            self._noted.add(what)
            note(fills.fill_note(self.name, what))

    def _sample_of(self, band: StoredBand) -> Column:
        return _without_nodata(band, self._sample()[band.number])

    def _sample(self) -> dict[int, Array]:
        if not self._sampled:
            arrays = self._take_sample() if self._take_sample else self._read_sample()
            self._sampled = dict(zip(self._stored, arrays, strict=True))
        return self._sampled

    def _read_sample(self) -> list[Array]:
        bands = list(self._stored.values())
        rows, cols = fills.sampled_places(self.grid, len(bands))
        lines = []
        for row in rows:
            arrays = self._read_stored(bands, Window(row, 0, 1, self.grid.width))
            lines.append([values[0, cols].copy() for values in arrays])
        return [np.array(band) for band in zip(*lines, strict=True)]

    def sample(self) -> list[Column]:
        """Return the stored numbers of some rows of each band, less its declared nodata."""
        return [self._sample_of(band) for band in self.bands]


def _without_nodata(band: StoredBand, values: Array) -> Column:
    column = Column(values)
    if band.nodata is not None and not np.isnan(band.nodata):
        column = column.blank(_equals(values, band.nodata))
    for low, high in band.blank_ranges:
        inside = _equals(values, low) if low == high else (values >= low) & (values <= high)
        column = column.blank(inside)
    return column


def _physical(band: StoredBand, column: Column) -> Column:
    if (band.scale, band.offset) == (1, 0):
        return column
    # Rounding to float32 where that is enough turns 1159 x 0.0001 into 0.1159.
    stored = column.floats()
    return Column((stored.astype(np.float64) * band.scale + band.offset).astype(stored.dtype))


def _equals(values: Array, nodata: float) -> Array:
    if values.dtype.kind != "f":
        return np.asarray(values == (int(nodata) if nodata % 1 == 0 else nodata))
    if abs(nodata) > _FLOAT32_LIMIT and values.dtype == np.float32:
        # Files often give float32's limit with too few digits to match it.
        return np.asarray(values < -_FLOAT32_LIMIT if nodata < 0 else values > _FLOAT32_LIMIT)
    return np.asarray(values == values.dtype.type(nodata))
