"""Paths with options, as QGIS writes them: `roads.gpkg|layername=primary`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .errors import InputError, MissingFileError
from .names import counted, find_name, listing

_OPTIONS = ("layername", "crs", "x", "y", "encoding", "decimal", "nodata", "alpha")
_SUBDATASET = re.compile(r'(?i)(?:netcdf|hdf5|gpkg|zarr):"?(?P<path>.+?)"?:/*(?P<name>[^:"\\]+)')
"""How GDAL and QGIS write a variable or a raster table: NETCDF:"climate.nc":rain."""


@dataclass(frozen=True)
class FileReference:
    """A path, with the options that follow it."""

    path: Path
    options: Mapping[str, str]

    @staticmethod
    def of(reference: object) -> FileReference | None:
        """Return the file that a reference names, or None for an object in memory."""
        if isinstance(reference, FileReference):
            return reference
        if not isinstance(reference, str | os.PathLike):
            return None
        return FileReference.parse(reference)

    @staticmethod
    def parse(text: str | os.PathLike[str]) -> FileReference:
        """Return the file and the options that a text names."""
        path, *pairs = os.fspath(text).split("|")
        if (not path.isprintable() and not os.path.lexists(path.replace("\0", ""))) or "\0" in path:
            raise InputError(f"the path {path!r} holds a control character; write \\ as /")
        options = {}
        if inner := _SUBDATASET.fullmatch(path):
            path = inner["path"]
            options["layername"] = inner["name"]
        for key, _, value in (pair.partition("=") for pair in pairs):
            options[find_name(key, _OPTIONS, "option", f"the path {path}")] = value
        return FileReference(Path(os.path.expanduser(path)), options)

    def __str__(self) -> str:
        return "|".join([self.path.as_posix(), *(f"{k}={v}" for k, v in self.options.items())])

    @property
    def name(self) -> str:
        """The path and its layer, as messages give them."""
        layer = self.options.get("layername")
        return f"{self.path}|layername={layer}" if layer else str(self.path)

    @property
    def stem(self) -> str:
        """What the data is called: its layer or variable, or else its file."""
        return self.options.get("layername") or self.path.stem

    def with_options(self, **options: str) -> FileReference:
        """Return it with more options."""
        return replace(self, options={**self.options, **options})

    @property
    def key(self) -> tuple[object, ...]:
        """A value that is the same for every way to name the same data."""
        return self.require().resolve(), *sorted(self.options.items())

    def under(self, folder: Path) -> FileReference:
        """Return it with an absolute path, where a relative one starts from `folder`."""
        return replace(self, path=Path(os.path.abspath(folder.resolve() / self.path)))

    def relative_to(self, folder: Path) -> FileReference:
        """Return it with a path that leads from `folder`, where one can."""
        path = self.path.parent.resolve() / self.path.name
        folder = folder.resolve()
        # On Windows, no relative path leads to another drive.
        return replace(
            self, path=Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
        )

    def require(self) -> Path:
        """Return the path, or raise if nothing is there."""
        if not self.path.exists():
            raise MissingFileError(f"{self.path} does not exist; check the path")
        return self.path


@dataclass(frozen=True)
class Tiles:
    """Raster files that lie side by side, and are read as one scene. A later one lies on top."""

    files: tuple[FileReference, ...]

    def __str__(self) -> str:
        return f"{self.files[0].name} and {counted(len(self.files) - 1, 'more tile')}"


def files_in(reference: object) -> list[FileReference]:
    """Return the files that a reference names. Data in memory has none."""
    if isinstance(reference, Tiles):
        return list(reference.files)
    file = FileReference.of(reference)
    return [file] if file else []


def with_each_file(reference: object, change: Callable[[FileReference], FileReference]) -> object:
    """Return the reference with each of its files changed. Data in memory stays as it is."""
    if isinstance(reference, Tiles):
        return Tiles(tuple(map(change, reference.files)))
    file = FileReference.of(reference)
    return change(file) if file else reference


def absolute(reference: object) -> object:
    """Return a reference that still holds after the working folder changes."""
    return with_each_file(reference, lambda file: replace(file, path=Path.cwd() / file.path))


def read_text(path: Path, encoding: str | None = None, *, limit: int | None = None) -> str:
    """Return a file's text, by default in UTF-8 or UTF-16. `limit` is its most bytes."""
    if not path.is_file():
        raise MissingFileError(f"{path} does not exist, or is not a file; check the path")
    if limit is not None and path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MB for such a file")
    raw = path.read_bytes()
    try:
        return raw.decode(encoding or json.detect_encoding(raw))
    except (UnicodeDecodeError, LookupError) as error:
        cure = "save it as UTF-8" + (
            "" if limit else f", or name its encoding: '{path}|encoding=cp1252'"
        )
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text ({error}); {cure}") from None


def choose_layer(file: FileReference, names: Sequence[str]) -> str:
    """Return the layer that a reference names, or else the file's only one."""
    if wanted := file.options.get("layername"):
        return find_name(wanted, names, "layer", str(file.path))
    # QGIS keeps saved styles in a table of this name.
    names = [name for name in names if name != "layer_styles"]
    if not names:
        raise InputError(f"{file.path} is empty: it has no layer")
    if len(names) > 1:
        raise InputError(
            f"{file.path} has several layers ({listing(names)}); choose one, as in "
            f"'{file.path}|layername={names[0]}'"
        )
    return names[0]
