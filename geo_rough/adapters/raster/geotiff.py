"""Writing tiled, compressed GeoTIFFs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import rasterio
import rasterio.shutil
from rasterio._err import CPLE_BaseError
from rasterio.errors import RasterioError

from ...core.arrays import Array
from ...spatial.backend import RasterFormat
from ...spatial.grid import Grid, Window
from ...spatial.raster.geotiff import COG_OPTIONS, TILED_OPTIONS, check_whole
from .datasets import open_quietly, rasterio_window


@contextmanager
def write_geotiff(
    path: Path, grid: Grid, form: RasterFormat
) -> Iterator[Callable[[Window, Array], None]]:
    """Yield the function that writes a window, and check afterwards that the file is whole.

    A cloud-optimized file is first written as a plain one beside it, and then copied.
    """
    tiled_path = path.with_name(f"plain-{path.name}") if form.cloud_optimized else path
    try:
        dataset = open_quietly(
            tiled_path,
            "w",
            driver="GTiff",
            width=grid.width,
            height=grid.height,
            count=1,
            dtype=form.dtype,
            nodata=form.nodata,
            crs=grid.crs,
            transform=rasterio.Affine(*grid.transform),
            **TILED_OPTIONS,
        )
        with dataset:
            dataset.update_tags(**form.tags)
            dataset.set_band_description(1, form.description)
            if form.colours and form.dtype in ("uint8", "uint16"):
                dataset.write_colormap(1, form.colours)

            def write(window: Window, values: Array) -> None:
                dataset.write(values[None], window=rasterio_window(window))

            yield write
        _check_whole(tiled_path, grid)
        if form.cloud_optimized:
            rasterio.shutil.copy(tiled_path, path, driver="COG", **COG_OPTIONS)
            rasterio.shutil.delete(tiled_path)
            _check_whole(path, grid)
    except (RasterioError, CPLE_BaseError) as error:
        raise OSError(f"{error.__cause__ or error}; is the disk full?") from error


def _check_whole(path: Path, grid: Grid) -> None:
    with open_quietly(str(path)) as dataset:
        block = dataset.block_shapes[0][0]
        check_whole(path, grid, lambda key: dataset.get_tag_item(key, "TIFF", 1), block)
