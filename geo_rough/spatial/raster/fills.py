"""What a raster does not declare, judged from a sample of its rows: fill values and alpha."""

import math
import re
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...spelling import path_option
from ..grid import Grid

HUGE = 9e36
"""netCDF's fill and the limits of the float types lie beyond this, and no measurement does."""
_USUAL_FILLS = (-9999, -99999, -32768, -32767)
_FAR = 1 / 3
"""A fill lies at least this share of the other values' range away from them."""
_SMALL_CELLS = 20_000_000
_ROWS_OF_SMALL = 64
_ROWS_OF_LARGE = 12
_MAX_COLUMNS = 1024
_MEASURED_VALUES = 32
"""A band with fewer distinct values may hold codes or counts, among which 0 is usual."""
IMAGE_BANDS = 3
_MAX_FEATHERED = 0.25
_OPAQUE_VALUES = (1, 255, 32767, 65535)
_NEARLY_ALL = 0.95
_MIN_DATA_SHARE = 0.2
_DARK_DIVISOR = 5
"""A cell is dark where every band is at most its median divided by this."""
_MAX_DARK_SHARE = 0.01
_MAX_ZERO_SHARE = 0.05
COLLAR = "the margin that is 0 in every band"
NAMES_NODATA = re.compile(r"(?i)no[ _]?data|fill")


def fill_note(name: str, what: str) -> str:
    """Return the note that some cells were taken as nodata, with the way to say otherwise."""
    cure = path_option("nodata", "none")
    return f"in {name}, {what} is taken as nodata; if it is data, give {cure}"


def sampled_places(grid: Grid, bands: int) -> tuple[list[int], slice]:
    """Return the evenly spread rows and columns to judge by. They do not depend on the tiles."""
    small = grid.width * grid.height * bands <= _SMALL_CELLS
    rows = np.linspace(0, grid.height - 1, _ROWS_OF_SMALL if small else _ROWS_OF_LARGE)
    step = math.ceil(grid.width / _MAX_COLUMNS)
    return sorted(set(np.rint(rows).astype(np.int64).tolist())), slice(None, None, step)


def fill_candidates(dtype: str, *, extremes: bool) -> list[int]:
    """Return the values that programs write for nodata in a type, with or without its limits."""
    if np.dtype(dtype).kind == "f":
        return list(_USUAL_FILLS)
    limits = np.iinfo(dtype)
    candidates = {value for value in _USUAL_FILLS if value >= limits.min}
    if extremes:
        # The lowest value of an unsigned type is 0, which only a collar makes nodata.
        candidates |= {limits.min, limits.max} - {0}
    return sorted(candidates)


def is_fill(value: int, sample: Column, candidates: Sequence[int]) -> bool:
    """Return whether a candidate lies far from all the other values of its band."""
    known = sample.values[~sample.missing].astype(np.float64)
    others = known[~np.isin(known, candidates) & (np.abs(known) < HUGE)]
    spread = np.ptp(others) if len(others) else 0
    if value > 0 and not spread:
        # A mask holds only 0 and 255.
        return bool(len(others) and others[0] != 0)
    if not len(others):
        return True
    gap = max(others.min() - value, value - others.max())
    # Bright cells saturate an 8-bit band, so there the gap must be wider.
    far = 1 if sample.values.itemsize == 1 else _FAR
    return bool(gap > spread * far)


def has_collar(bands: Sequence[Column]) -> bool:
    """Return whether the cells that are 0 in every band are a margin around the data.

    Parameters
    ----------
    bands : sequence of Column
        The same sampled rows of each band.
    """
    missing = np.logical_or.reduce([band.missing for band in bands])
    zero = np.logical_and.reduce([band.values == 0 for band in bands]) & ~missing
    data = ~zero & ~missing
    is_image = len(bands) >= IMAGE_BANDS
    if not zero.any() or not data.any():
        return is_image and bool(zero.any())
    in_margin = _reaches_an_end(~data)[zero].mean()
    apart = any(_zero_lies_apart(band.values[data]) for band in bands)
    if not is_image:
        # Scattered buildings also have zeros on either side, but they leave most cells empty.
        return bool(apart and in_margin > _NEARLY_ALL and data.mean() > _MIN_DATA_SHARE)
    values = np.abs([band.values[data].astype(np.float32) for band in bands])
    dark = (values <= np.median(values, axis=1, keepdims=True) / _DARK_DIVISOR).all(axis=0)
    unlike_the_data = (values == 0).mean() < _MAX_ZERO_SHARE and dark.mean() < _MAX_DARK_SHARE
    return bool(in_margin > 0.5 and (apart or unlike_the_data))


def _reaches_an_end(marked: Array) -> Array:
    """Return which marked cells lie in a run that starts or ends their row."""
    from_left = np.logical_and.accumulate(marked, axis=1)
    from_right = np.logical_and.accumulate(marked[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(from_left | from_right)


def _zero_lies_apart(values: Array) -> bool:
    """Return whether the step up from 0 is wider than the lowest twentieth of the values."""
    distinct = np.unique(values).astype(np.float64)
    if len(distinct) < _MEASURED_VALUES:
        return False
    low_tail = distinct[max(len(distinct) // 20, 10)] - distinct[0]
    return bool(distinct[0] > max(low_tail, np.ptp(distinct) / 50))


def is_mask(sample: Array) -> bool:
    """Return whether a band that is tagged as alpha holds little but clear and opaque."""
    shown = sample[sample != 0]
    if not len(shown):
        return True
    opaque = shown.max()
    return bool(opaque in _OPAQUE_VALUES and (shown != opaque).mean() < _MAX_FEATHERED)
