"""Atomic writing. Files are made in a folder beside their place, and moved there when whole."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..core.columns import Column
from ..errors import GeoRoughError, InputError, OutputError, listing
from ..references import FileReference
from ..spatial.backend import Backend, Layer, Shapes
from .styles import is_our_style, write_style

RASTER_SUFFIXES = (".tif", ".tiff")
TABLE_SUFFIXES = (".csv", ".xlsx")
LAYER_SUFFIXES = (".gpkg", ".shp", ".geojson", ".fgb", ".parquet", *TABLE_SUFFIXES)
DRIVERS = {
    ".gpkg": "GPKG",
    ".shp": "ESRI Shapefile",
    ".geojson": "GeoJSON",
    ".fgb": "FlatGeobuf",
    ".xlsx": "XLSX",
    ".csv": "CSV",
}
# FlatGeobuf's index would reorder the features, and drop those with no geometry.
DRIVER_OPTIONS = {"FlatGeobuf": {"SPATIAL_INDEX": "NO"}, "GeoJSON": {"SIGNIFICANT_FIGURES": "17"}}
MOST_SHEET_ROWS = 1_048_575
_ENDINGS = {".tif": (".aux.xml", ".ovr", ".msk", ".vat.dbf"), ".gpkg": ("-wal", "-shm", "-journal")}
_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj")


def sidecars(path: Path) -> list[Path]:
    """The files that describe `path`, and would misdescribe its replacement."""
    if path.suffix.lower() == ".shp":
        return [path.with_suffix(suffix) for suffix in _SHAPEFILE_PARTS]
    suffix = ".tif" if path.suffix.lower() in RASTER_SUFFIXES else path.suffix.lower()
    return [path.with_name(path.name + ending) for ending in _ENDINGS.get(suffix, ())]


def check_output(
    output: object, suffixes: Sequence[str], inputs: Iterable[object]
) -> FileReference:
    """Refuse, before any work is done, what could not or must not be written."""
    target = FileReference.of(output)
    if target and target.path.is_symlink():
        # The file behind a link is the one replaced, and the one that its companions go beside.
        target = replace(target, path=target.path.resolve())
    if target is None or (suffixes and target.path.suffix.lower() not in suffixes):
        raise InputError(f"cannot write {output}: its name must end in one of {listing(suffixes)}")
    if target.path.is_dir():
        raise InputError(f"{target.path} is a folder; give a file name")
    for source in filter(None, map(FileReference.of, inputs)):
        if target.path.exists() and source.path.exists() and target.path.samefile(source.path):
            layers = {each.options.get("layername", "").casefold() for each in (target, source)}
            if target.path.suffix.lower() != ".gpkg" or len(layers - {""}) < 2:
                raise InputError(f"{target.name} is also an input; choose another output name")
    return target


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path to write instead of `target`. The rest of its folder moves into place first."""
    missing = [folder for folder in target.absolute().parents if not folder.exists()]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".geo_rough-", dir=target.parent) as name:
            draft = Path(name) / target.name
            yield draft
            _publish(draft, target)
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, GeoRoughError):
            raise
        cause = getattr(error, "strerror", None) or error
        raise OutputError(f"cannot write {target}: {cause}") from error
    finally:
        for folder in missing:
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()


def _publish(draft: Path, target: Path) -> None:
    files = sorted(draft.parent.iterdir(), key=lambda file: file.name.lower() == draft.name.lower())
    for file in files:
        with file.open("r+b") as handle:
            # GDAL writes its last bytes on closing, where a full disk raises nothing. But a file
            # that was cut short that way has no room to grow.
            size = handle.seek(0, os.SEEK_END)
            handle.write(bytes(1 << 16))
            handle.truncate(size)
            os.fsync(handle.fileno())
    fresh = {target.with_name(file.name) for file in files}
    for stale in {sidecar for file in fresh for sidecar in sidecars(file)} - fresh:
        stale.unlink(missing_ok=True)
    for file in files:
        if (place := target.with_name(file.name)).is_file():
            shutil.copymode(place, file)
        file.replace(place)


def write_text(target: Path, text: str) -> None:
    with staged(target) as draft:
        draft.write_text(text, encoding="utf-8")


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


def write_layer(
    backend: Backend,
    target: FileReference,
    base: Layer | Shapes | None,
    fields: Mapping[str, Column],
    crs: str | None = None,
    style: str | None = None,
) -> None:
    with staged(target.path) as draft:
        if target.path.suffix.lower() == ".gpkg" and _is_database(target.path):
            # A GeoPackage keeps its other layers. SQLite's backup includes edits still in its log.
            with ExitStack() as stack:
                old, new = (
                    stack.enter_context(closing(sqlite3.connect(p))) for p in (target.path, draft)
                )
                old.backup(new)
        name = target.options.get("layername") or target.path.stem
        backend.write_layer(base, fields, draft, layer_name=name, crs=crs)
        if style and target.path.suffix.lower() not in TABLE_SUFFIXES:
            write_style(style, draft, target.path, name)
        elif is_our_style(target.path) and not target.options:
            target.path.with_suffix(".qml").unlink()
