"""How maps are stored, whichever backend writes them."""

from collections.abc import Callable
from pathlib import Path

from ..grid import Grid

TILED_OPTIONS = {"TILED": "YES", "COMPRESS": "DEFLATE", "ZLEVEL": "1", "BIGTIFF": "IF_SAFER"}
COG_OPTIONS = {"COMPRESS": "DEFLATE", "RESAMPLING": "NEAREST", "BIGTIFF": "IF_SAFER"}


def check_whole(path: Path, grid: Grid, tiff_item: Callable[[str], str | None], block: int) -> None:
    """GDAL writes its last blocks on closing, where a full disk raises nothing."""
    size = path.stat().st_size
    for tile in grid.window.tiles(block, block):
        place = f"{tile.col // block}_{tile.row // block}"
        start, length = (int(tiff_item(f"BLOCK_{key}_{place}") or 0) for key in ("OFFSET", "SIZE"))
        if not length or start + length > size:
            raise OSError("the file came out incomplete; is the disk full?")
