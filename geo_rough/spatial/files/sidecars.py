"""The other files that a data file stands on: its sidecars, and the sources of a VRT."""

import html
import re
from pathlib import Path

SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj")
RASTER_ENDINGS = (".aux.xml", ".ovr", ".msk", ".vat.dbf")
"""These follow a raster's whole name."""
WORLD_FILES = (".tfw", ".tifw", ".jgw", ".pgw", ".j2w", ".wld")
_GRIDS_WITH_PRJ = (".asc", ".bil", ".bip", ".bsq", ".flt")
_SOURCE = re.compile(r"(?i)<(?:SrcDataSource|SourceFilename|SourceDataset)\b[^>]*>([^<]*)")
_PATH_INSIDE = re.compile(r'(?i)\w{3,}:"(.+)":.*|/vsi(?:zip|tar)/(.+?\.(?:zip|tar))(?:/.*)?')


def files_behind(path: Path) -> list[Path]:
    """Return the file, and every other one that its data is read from, through any VRTs."""
    sources = {path.resolve(): None}
    waiting = list(sources)
    while waiting:
        for source in _sources_of(waiting.pop()):
            if source not in sources:
                sources[source] = None
                waiting.append(source)
    files = []
    for source in sources:
        files.append(source)
        files += _sidecars_of(source)
    return files


def _sidecars_of(path: Path) -> list[Path]:
    if path.is_dir():
        return [file for file in sorted(path.rglob("*")) if file.is_file()]
    suffix = path.suffix.lower()
    if suffix == ".shp":
        suffixes = [*SHAPEFILE_PARTS, *map(str.upper, SHAPEFILE_PARTS)]
    else:
        suffixes = [*WORLD_FILES, ".hdr"]
        if suffix in _GRIDS_WITH_PRJ:
            suffixes.append(".prj")
    files = [path.with_suffix(sidecar) for sidecar in suffixes]
    files += [path.with_name(path.name + ending) for ending in (*RASTER_ENDINGS, ".hdr", "-wal")]
    return [file for file in files if file.is_file()]


def _sources_of(path: Path) -> list[Path]:
    """Return the files that a VRT names.

    GDAL lists only the first level of a raster's sources, and none of a layer's.
    """
    if path.suffix.lower() != ".vrt" or not path.is_file():
        return []
    files = []
    for written in dict.fromkeys(_SOURCE.findall(path.read_text("utf-8", "replace"))):
        name = html.unescape(written).strip()
        inside = _PATH_INSIDE.fullmatch(name)
        if inside:
            name = inside[1] or inside[2]
        # A source may be relative to the file or to the working folder.
        files += [(folder / name).resolve() for folder in (path.parent, Path()) if name]
    return [file for file in files if file.exists()]
