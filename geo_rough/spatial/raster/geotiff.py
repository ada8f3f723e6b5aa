"""How maps are stored, whichever backend writes them."""

from collections.abc import Callable
from pathlib import Path

from ..grid import Grid

TILED_OPTIONS = {"TILED": "YES", "COMPRESS": "DEFLATE", "ZLEVEL": "1", "BIGTIFF": "IF_SAFER"}
COG_OPTIONS = {"COMPRESS": "DEFLATE", "RESAMPLING": "NEAREST", "BIGTIFF": "IF_SAFER"}


def check_whole(path: Path, grid: Grid, tiff_item: Callable[[str], str | None], block: int) -> None:
    """Raise an OSError unless every block of a GeoTIFF lies in the file.

    GDAL writes its last blocks on closing, where a full disk raises nothing.

    Parameters
    ----------
    path : Path
    grid : Grid
    tiff_item : callable
        Gives an item of the band's metadata in GDAL's TIFF domain.
    block : int
        The side of a block, in cells.
    """
    size = path.stat().st_size
    for tile in grid.window.tiles(block, block):
        place = f"{tile.col // block}_{tile.row // block}"
        start = int(tiff_item(f"BLOCK_OFFSET_{place}") or 0)
        length = int(tiff_item(f"BLOCK_SIZE_{place}") or 0)
        if not length or start + length > size:
            raise OSError("the file came out incomplete; is the disk full?")
