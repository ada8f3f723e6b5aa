"""An open raster as a backend hands it over, and the handles that threads share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Condition
from typing import Protocol

from ...core.arrays import Array
from ...errors import CancelledError
from ..backend import BandInfo
from ..grid import Grid, Window


@dataclass(frozen=True)
class StoredBand(BandInfo):
    """This is a band as its file stores and tags it."""

    dtype: str = "float32"
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    masked: bool = False
    """Whether the file has a mask band other than alpha."""
    blank_ranges: tuple[tuple[float, float], ...] = ()
    """The user declares these ranges of stored values to be nodata too."""


@dataclass(frozen=True)
class Layout:
    """This is what GDAL reports of a raster, before anything is made of it."""

    grid: Grid
    bands: Sequence[StoredBand]
    block_width: int = 0
    files: Sequence[str] = ()
    control_points: Sequence[tuple[float, float, float, float]] = ()
    """Each has a column, a row, an x and a y."""
    control_crs: str | None = None


class Dataset(Protocol):
    """This is an open raster, which one thread uses at a time. It only fetches."""

    def layout(self) -> Layout:
        """Return its grid, its bands and its files."""

    def tags(self, domain: str = "", band: int = 0) -> Mapping[str, str]:
        """Return one domain of the metadata of a band, or with band 0 of the whole raster."""

    def as_vrt(self) -> str:
        """Return GDAL's VRT of it, which has its colour table and attribute table."""

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        """Return the stored numbers of bands that have one data type."""

    def read_mask(self, band: int, window: Window) -> Array:
        """Return GDAL's mask of a band, which is 0 at nodata."""

    def close(self) -> None:
        """Release the file."""


class Handles:
    """This lends a raster's datasets to threads, and never closes one that is lent.

    Closing a dataset while another thread reads it crashes the process.

    Parameters
    ----------
    first : Dataset
    reopen : callable, optional
        Opens the raster again. Without it, threads take turns with `first`.
    """

    def __init__(self, first: Dataset, reopen: Callable[[], Dataset] | None = None) -> None:
        self.max_open = 1
        """This many datasets may be open at a time."""
        self._reopen = reopen
        self._idle = [first]
        self._lent = 0
        self._closed = False
        self._changed = Condition()

    @contextmanager
    def borrowed(self) -> Iterator[Dataset]:
        """Lend a dataset for the length of the context, and wait for one if need be."""
        with self._changed:
            self._changed.wait_for(self._can_lend)
            if self._closed:
                raise CancelledError("the job has ended")
            dataset = self._reopen() if self._reopen and not self._idle else self._idle.pop()
            self._lent += 1
        try:
            yield dataset
        finally:
            with self._changed:
                self._idle.append(dataset)
                self._lent -= 1
                self._changed.notify_all()

    def _can_lend(self) -> bool:
        may_open = self._reopen is not None and self._lent < self.max_open
        return self._closed or bool(self._idle) or may_open

    def rest(self) -> None:
        """Close the datasets that are not lent. They are opened again when they are needed."""
        with self._changed:
            while self._idle and self._reopen:
                self._idle.pop().close()

    def close(self) -> None:
        """Wait for the threads that are reading, and close every dataset for good."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._lent)
            while self._idle:
                self._idle.pop().close()
