"""Many rasters joined as one source of a model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError, listing
from ..present.virtual import VirtualBand, virtual_raster
from ..progress import Progress, core_count
from ..references import FileReference
from ..spatial.grid import Window
from ..spatial.raster_file import StoredBand
from ..spatial.rasters import alignment
from ..spatial.sources import as_raster
from ..workflow.binding import raster_files
from ..workflow.classification import Classification
from ..workflow.model import Model
from ..workflow.mosaic import classify_mosaic
from ..workflow.outputs import write_text
from ..workflow.results import Result
from ..workflow.spreading import Spread
from .backend import GeoBackend


def _join(paths: Sequence[Path], target: Path, progress: Progress) -> list[Window]:
    """Write the virtual raster, and give each file's place in it."""
    places, first = {}, None
    for path in progress.track("Placing rasters", paths, len(paths)):
        with GeoBackend() as backend:
            raster = as_raster(backend.open(path, ""), "each part of a mosaic")
            bands = [
                VirtualBand(b.dtype, b.nodata, b.name, b.unit, b.scale, b.offset)
                for b in raster.bands
                if isinstance(b, StoredBand)
            ]
            first = first or (raster.name, raster.grid, bands)
            shift = alignment(backend, raster.grid, first[1])
        if shift is None or (raster.grid.crs is None) != (first[1].crs is None):
            raise InputError(
                f"the cells of {path} do not line up with those of {first[0]}; "
                "warp them to one grid"
            )
        if repr(bands) != repr(first[2]):
            raise InputError(
                f"{path} has other bands, nodata or scale than {first[0]}; give rasters of one kind"
            )
        places[str(path)] = raster.grid.window.moved(*shift)
    if first is None:
        raise InputError("a mosaic needs some rasters")
    rows, cols, heights, widths = np.array(list(places.values())).T
    whole = Window.around(np.append(rows, rows + heights - 1), np.append(cols, cols + widths - 1))
    places = {path: window.moved(-whole.row, -whole.col) for path, window in places.items()}
    write_text(target, virtual_raster(first[1].part(whole), first[2], places))
    return list(places.values())


def classify_rasters(
    backend: GeoBackend,
    model: Model,
    rasters: Sequence[object],
    job: Classification,
    source: str | None,
    progress: Progress,
    spread: Spread | None,
) -> Result:
    """The rasters, which may be globs, stand for `source`. The job's output is a folder."""
    import rasterio

    if not (names := [source] if source else model.only_raster):
        raise InputError(
            f"say which of the model's rasters the mosaic stands for: {listing(model.rasters)}"
        )
    folder = Path(str(job.output)).absolute().resolve()
    files = [FileReference.of(file) for each in rasters for _, file in raster_files(each)]
    paths = sorted({file.require().resolve() for file in files if file})
    if len(list(filter(None, files))) < len(files) or any(
        folder / "tiles" in path.parents for path in paths
    ):
        raise InputError("a mosaic is made of raster files, from outside its own folder of tiles")
    joined = folder / "input.vrt"
    covered = _join(paths, joined, progress)
    rebinding = replace(
        job.rebinding, sources={**job.rebinding.sources, **dict.fromkeys(names, joined)}
    )
    job = replace(job, rebinding=rebinding, grid=joined, output=None)
    # GDAL would keep 100 files open, with their buffers.
    most = 4 * max(core_count(), job.threads or 0) + 4
    backend.enter_context(rasterio.Env(GDAL_MAX_DATASET_POOL_SIZE=most))
    return classify_mosaic(backend, model, job, folder, covered, progress, spread)
