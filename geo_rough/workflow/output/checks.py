"""What a job may write: never an input, nor a file that belongs to something else."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...names import listing
from ...paths import FileReference, files_in
from ...spatial.files.containers import package_contents
from ...spatial.files.sidecars import RASTER_ENDINGS, SHAPEFILE_PARTS
from .formats import check_no_other_sheets
from .holders import check_free, check_writable, holder

RASTER_SUFFIXES = (".tif", ".tiff")


def sidecars(path: Path) -> list[Path]:
    """Return the files that describe `path`, and would misdescribe its replacement."""
    suffix = path.suffix.lower()
    if suffix == ".shp":
        return [path.with_suffix(part) for part in SHAPEFILE_PARTS]
    if suffix in (*RASTER_SUFFIXES, ".vrt"):
        return [path.with_name(path.name + ending) for ending in RASTER_ENDINGS]
    return []


def check_output(
    output: object, suffixes: Sequence[str], inputs: Iterable[object]
) -> FileReference:
    """Refuse, before any work is done, what could not or must not be written.

    Parameters
    ----------
    output : path
    suffixes : sequence of str
        The endings that it may have. With none, any will do.
    inputs : iterable
        References that must stay as they are.

    Returns
    -------
    FileReference
        The file to write.
    """
    target = FileReference.of(output)
    if target and target.path.is_symlink():
        # The file behind a link is the one replaced, and the one that its companions go beside.
        target = replace(target, path=target.path.resolve())
    if target is None or (suffixes and target.path.suffix.lower() not in suffixes):
        raise InputError(f"cannot write {output}: its name must end in one of {listing(suffixes)}")
    if target.path.is_dir():
        raise InputError(f"{target.path} is a folder; give a file name")
    existing = [path for path in (target.path, *sidecars(target.path)) if path.exists()]
    if existing:
        _check_not_read(target, existing, inputs)
        _check_replaceable(target, existing)
    return target


def is_among(path: Path, references: Iterable[object]) -> bool:
    """Return whether a file is one of some references' files, under any name."""
    files = (file.path for reference in references for file in files_in(reference))
    return any(file.exists() and path.samefile(file) for file in files)


def _check_not_read(target: FileReference, existing: list[Path], inputs: Iterable[object]) -> None:
    for source in (file for reference in inputs for file in files_in(reference)):
        for path in existing:
            if is_among(path, [source]) and not _is_another_layer(target, source):
                what = target.name if path == target.path else f"{path}, a part of {target.name},"
                raise InputError(
                    f"{what} is also an input, or data that the model was trained on; "
                    "choose another output name"
                )


def _is_another_layer(target: FileReference, source: FileReference) -> bool:
    """Return whether the two name different layers of a GeoPackage."""
    if target.path.suffix.lower() != ".gpkg":
        return False
    written = target.options.get("layername", "").casefold()
    read = source.options.get("layername", "").casefold()
    return bool(written and read and written != read)


def _check_no_stray_parts(target: FileReference, existing: list[Path]) -> None:
    """Refuse to write a Shapefile over a table or a CRS file that belongs to none."""
    parts = {path.suffix.lower(): path for path in existing}
    if ".shp" in parts or ".shx" in parts:
        return
    stray = parts.get(".dbf") or parts.get(".prj")
    if stray:
        raise InputError(
            f"{stray} belongs to no Shapefile, and {target.path.name} would replace it; "
            "choose another output name"
        )


def _check_replaceable(target: FileReference, existing: list[Path]) -> None:
    suffix = target.path.suffix.lower()
    if suffix == ".shp":
        _check_no_stray_parts(target, existing)
    if suffix == ".xlsx":
        check_no_other_sheets(target)
    released_later = holder().can_release(target)
    if suffix == ".gpkg":
        check_writable(target.path)
        _, rasters = package_contents(target.path)
        if target.stem.casefold() in map(str.casefold, rasters):
            raise InputError(
                f"{target.stem!r} in {target.path} is a raster; name another layer, "
                f"as in '{target.path}|layername=result'"
            )
    elif not released_later:
        check_free(existing)
