"""Finding the data that a path means: inside an archive, a container, or beside a header."""

import html
import re
import sqlite3
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

from ...errors import InputError
from ...paths import FileReference, choose_layer

FOLDER_FIELD = "folder"
_ARCHIVED_LAYERS = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".kml", ".gml", ".gdb")
_ARCHIVED_RASTERS = (".tif", ".tiff", ".img", ".jp2", ".asc", ".bil")
_ARCHIVED = _ARCHIVED_LAYERS + _ARCHIVED_RASTERS
_BESIDE_A_HEADER = ("", ".img", ".dat", ".bsq", ".bil", ".bip", ".raw", ".bin", ".flt", ".envi")
_ADVICE = re.compile(r"(?i)might help|prefix|(config\w*|open) option|\bset [A-Z_]{8,}")


def without_advice(error: object) -> str:
    """Return GDAL's message without its advice on drivers and options, which a path cannot take."""
    sentences = re.split(r"(?<=[.;])\s+", " ".join(str(error).split()))
    causes: list[str] = []
    for sentence in sentences:
        if _ADVICE.search(sentence) and causes:
            break
        causes.append(sentence)
    return " ".join(causes).rstrip(".;")


def gdal_path(file: FileReference) -> tuple[str, FileReference]:
    """Return the path that GDAL opens, and the reference less any layer name that this used up."""
    suffix = file.path.suffix.lower()
    if suffix == ".zip":
        return _in_archive(file)
    if suffix == ".hdr":
        return str(data_beside(file.path).absolute()), file
    if suffix == ".shp" and not _has_index(file.path):
        raise InputError(
            f"cannot read {file.name}, as {file.path.stem}.shx is not beside it; "
            "copy all the files of the Shapefile"
        )
    return str(file.path.absolute()), file


def _has_index(shapefile: Path) -> bool:
    return any(shapefile.with_suffix(suffix).exists() for suffix in (".shx", ".SHX"))


def data_beside(header: Path) -> Path:
    """Return the data file that belongs to a `.hdr` header."""
    for suffix in (*_BESIDE_A_HEADER, *map(str.upper, _BESIDE_A_HEADER)):
        data = header.with_name(header.stem + suffix)
        if data.is_file():
            return data
    raise InputError(f"{header} is a header, and its data is not beside it; give that file")


def _in_archive(file: FileReference) -> tuple[str, FileReference]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            entries = archive.namelist()
    except zipfile.BadZipFile as error:
        raise InputError(f"cannot read {file.name} as a ZIP archive: {error}") from None
    # A file geodatabase is a folder, and macOS adds a hidden twin of each file.
    paths = {PurePosixPath(re.sub(r"(?i)(\.gdb)/.*", r"\1", entry)) for entry in entries}
    members = sorted(
        path
        for path in paths
        if path.suffix.lower() in _ARCHIVED and not path.name.startswith("._")
    )
    members = [path for path in members if path.suffix.lower() != ".json"] or members
    if not members:
        raise InputError(f"{file.name} holds no layer or raster that is read in place; unzip it")
    chosen = members[0]
    if len(members) > 1:
        stems = [path.stem for path in members]
        names = stems if len(set(stems)) == len(stems) else list(map(str, members))
        chosen = members[names.index(choose_layer(file, names))]
        options = {key: value for key, value in file.options.items() if key != "layername"}
        file = FileReference(file.path, options)
    return f"/vsizip/{file.path.absolute().as_posix()}/{chosen}", file


def package_contents(path: Path) -> tuple[list[str], list[str]]:
    """Return the names of a GeoPackage's layers and of its rasters, the oldest first."""
    if not path.is_file():
        return [], []
    query = "SELECT table_name, data_type FROM gpkg_contents ORDER BY rowid"
    try:
        # SQLite alone may open it: closing any other handle would drop this process's locks.
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute(query).fetchall()
    except sqlite3.Error:
        return [], []
    rasters = [name for name, kind in rows if kind in ("tiles", "2d-gridded-coverage")]
    layers = [name for name, _ in rows if name not in (*rasters, "layer_styles")]
    return layers, rasters


def _is_whole_package(file: FileReference) -> bool:
    """Return whether a reference is to a GeoPackage, and names none of its layers."""
    return file.path.suffix.lower() == ".gpkg" and "layername" not in file.options


def with_layer_name(file: FileReference) -> FileReference:
    """Return a reference to a GeoPackage's only layer that still holds once it has others."""
    if not _is_whole_package(file):
        return file
    layers, _ = package_contents(file.path)
    return file.with_options(layername=layers[0]) if len(layers) == 1 else file


def first_layer(file: FileReference) -> FileReference:
    """Return a reference to a GeoPackage's first layer, where it names none.

    A model names no layer of a GeoPackage that had only one, and others may have joined it.
    """
    if not _is_whole_package(file):
        return file
    layers, rasters = package_contents(file.path)
    names = layers + rasters
    return file.with_options(layername=names[0]) if names else file


def raster_in_package(reference: object) -> object:
    """Return a reference that is to be a raster, with its name if a GeoPackage has layers too."""
    file = FileReference.of(reference)
    if file is None or not _is_whole_package(file):
        return reference
    layers, rasters = package_contents(file.require())
    if layers and rasters:
        return file.with_options(layername=choose_layer(file, rasters))
    return reference


def subdatasets(tags: Mapping[str, str]) -> dict[str, str]:
    """Return GDAL's path of each variable or table, by its name, from the SUBDATASETS tags."""
    paths = [text for key, text in tags.items() if key.endswith("_NAME")]
    names = [path.rpartition(":")[2].strip('/"') for path in paths]
    if len(set(names)) < len(names):
        names = [str(number) for number in range(1, len(paths) + 1)]
    # The bounds of a netCDF file's axes are listed as variables too.
    return {
        name: path
        for name, path in zip(names, paths, strict=True)
        if not name.endswith(("_bnds", "_bounds"))
    }


def check_variable(file: FileReference, variable: str | None) -> None:
    """Refuse a layer name that is not that of a file's only variable."""
    if variable:
        choose_layer(file, [variable])


def folders_as_one(path: str, folders: Sequence[str]) -> str:
    """Return a virtual layer of all the folders of a KML file, with each one's name as a field."""
    layers = "".join(_folder_layer(path, folder) for folder in folders)
    return (
        f'<OGRVRTDataSource><OGRVRTUnionLayer name="folders">{layers}'
        f"<SourceLayerFieldName>{FOLDER_FIELD}</SourceLayerFieldName>"
        "</OGRVRTUnionLayer></OGRVRTDataSource>"
    )


def _folder_layer(path: str, folder: str) -> str:
    # GDAL numbers the folders that share a name, as in "Sites (#2)".
    name = re.sub(r" [(]#[0-9]+[)]$", "", folder)
    return (
        f'<OGRVRTLayer name="{html.escape(name)}">'
        f"<SrcDataSource>{html.escape(path)}</SrcDataSource>"
        f"<SrcLayer>{html.escape(folder)}</SrcLayer></OGRVRTLayer>"
    )
