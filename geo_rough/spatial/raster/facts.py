"""What a raster says of its place and its bands, and what the user says otherwise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.column import number_in
from ...errors import InputError
from ...names import find_name
from ...paths import FileReference
from ..grid import NO_TRANSFORM, Grid
from .datasets import Dataset, Layout, StoredBand

_WORST_MISFIT_CELLS = 0.5
_CELL_SIZE_DIGITS = 8
_WARP_IT = "warp it to a grid first, with gdalwarp or Warp (Reproject) in QGIS"


@dataclass(frozen=True)
class Overrides:
    """This is what the user says of a raster, after its path or in a QGIS layer's properties."""

    crs: str | None = None
    nodata: float | None = None
    """This stored value is nodata in every band."""
    finds_fill: bool = True
    alpha: str | None = None
    """This says whether a band that is tagged as alpha is a `mask` or a `band`."""
    blank_ranges: Sequence[Sequence[tuple[float, float]]] = ()
    """Each band has ranges of physical values that are nodata."""
    heeds_nodata: Sequence[bool] = ()
    """This says for each band whether the file's own nodata value counts."""

    @staticmethod
    def of(file: FileReference, crs: str | None) -> "Overrides":
        """Return the options of a path. `crs` is the full text of the one that it assigns."""
        text = file.options.get("nodata")
        nodata = None if text is None else number_in(text)
        if text is not None and nodata is None and text.casefold() not in ("none", "nan"):
            raise InputError(f"the nodata of {file.name} must be a number or none, not {text!r}")
        alpha = file.options.get("alpha")
        if alpha is not None:
            alpha = find_name(alpha, ("mask", "band"), "alpha", f"the path {file.path}")
        return Overrides(crs, nodata, finds_fill=text is None, alpha=alpha)


def grid_of(dataset: Dataset, layout: Layout, overrides: Overrides, name: str) -> Grid:
    """Return where a raster lies, by its transform or else by its control points."""
    grid = layout.grid
    if grid.transform == NO_TRANSFORM:
        if layout.control_points:
            grid = replace(grid, transform=_fitted(layout, name), crs=layout.control_crs)
        elif dataset.tags("RPC") or dataset.tags("GEOLOCATION"):
            raise InputError(f"{name} is placed by RPCs or by arrays of coordinates; {_WARP_IT}")
    elif grid.crs is None and _has_longitudes(dataset):
        grid = replace(grid, crs="EPSG:4326")
    return replace(grid, crs=overrides.crs or grid.crs)


def _has_longitudes(dataset: Dataset) -> bool:
    """Return whether an axis is in degrees east, which is often all that netCDF says of a CRS."""
    units = (text for key, text in dataset.tags().items() if key.endswith("#units"))
    return any(re.fullmatch(r"degrees?_?(east|E)", unit) for unit in units)


def _fitted(layout: Layout, name: str) -> tuple[float, ...]:
    """Return the transform that fits the control points, or raise if none fits them well."""
    cols, rows, x, y = np.array(layout.control_points, np.float64).T
    design = np.column_stack([cols, rows, np.ones(len(cols))])
    places = np.column_stack([x, y])
    middle = places.mean(axis=0)
    solution, _, rank, _ = np.linalg.lstsq(design, places - middle, rcond=None)
    if rank < 3 or not np.linalg.det(solution[:2]):
        raise InputError(f"the control points of {name} lie on one line; georeference it again")
    solution[2] += middle
    # Rounding leaves a north-up raster with no rotation at all.
    magnitude = int(np.floor(np.log10(np.abs(solution[:2]).max())))
    digits = _CELL_SIZE_DIGITS - magnitude
    # Adding 0.0 turns -0.0 into 0.0.
    transform = tuple(round(float(value), digits) + 0.0 for value in solution.T.ravel())
    fitted_cols, fitted_rows = replace(layout.grid, transform=transform).to_cells(x, y)
    misfit = np.hypot(fitted_cols - cols, fitted_rows - rows).max()
    if misfit > _WORST_MISFIT_CELLS:
        raise InputError(
            f"{name} is placed by control points that bend it by {misfit:.1f} cells; {_WARP_IT}"
        )
    return transform


def bands_of(dataset: Dataset, layout: Layout, overrides: Overrides) -> list[StoredBand]:
    """Return the stored bands, with the file's list of bad ones and the user's nodata."""
    flags = re.findall(r"[\d.]+(?:e[+-]?\d+)?", dataset.tags("ENVI").get("bbl", ""))
    if len(flags) != len(layout.bands):
        flags = [dataset.tags(band=band.number).get("bbl", "1") for band in layout.bands]
    return [
        _overridden(replace(band, bad=number_in(flag) == 0), overrides)
        for band, flag in zip(layout.bands, flags, strict=True)
    ]


def _overridden(band: StoredBand, overrides: Overrides) -> StoredBand:
    index = band.number - 1
    if overrides.heeds_nodata and not overrides.heeds_nodata[index]:
        band = replace(band, nodata=None)
    ranges = [] if overrides.nodata is None else [(overrides.nodata, overrides.nodata)]
    physical_ranges = overrides.blank_ranges[index] if overrides.blank_ranges else ()
    for ends in physical_ranges:
        stored = [(end - band.offset) / band.scale for end in ends]
        ranges.append((min(stored), max(stored)))
    return replace(band, blank_ranges=tuple(ranges))
