"""Where outputs go. A file is written whole or not at all, as by the library."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgis.core import QgsDataSourceUri, QgsProcessing, QgsProcessingOutputLayerDefinition
from qgis.PyQt import sip

from geo_rough.core.column import Column
from geo_rough.errors import OutputError
from geo_rough.paths import FileReference
from geo_rough.spatial.backend import Layer, Shapes
from geo_rough.workflow import (
    DRIVERS,
    check_output,
    has_other_layers,
    map_target,
    sidecars,
    write_layer,
)

from ..backend.layer_writer import RowWriter
from ..job import Job
from .form import Form

_NOT_A_FILE = re.compile(r"\w\w+:|/vsi")
"""The start of a provider's address, such as `memory:`. A drive has only one letter."""


class Destination:
    """The value of an output's parameter, which is a text or a definition with more to it."""

    def __init__(self, form: Form, name: str) -> None:
        self.name = name
        self._form = form
        self._title = form.definition(name).description()
        self._project = None
        self._is_appending = False
        self._text = ""
        value: Any = form.values.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            self._title = value.destinationName or self._title
            self._project = value.destinationProject
            self._is_appending = value.useRemapping()
            self._text, _ = value.sink.valueAsString(form.context.expressionContext())
        if not self._text and form.is_set(name):
            self._text = form.text(name) or ""

    @property
    def is_wanted(self) -> bool:
        """Whether the output is to be written at all."""
        return bool(self._text)

    def _temporary_path(self) -> str:
        definition = self._form.definition(self.name)
        return str(definition.generateTemporaryDestination(self._form.context))


class FileDestination(Destination):
    """A file that is no layer, such as a model or a report.

    Parameters
    ----------
    form : Form
    name : str
    suffixes : tuple of str
        The endings that the file's name may have. By default any will do.
    written_if_omitted : bool
        Whether a script that does not mention the parameter gets a temporary file.
    """

    def __init__(
        self,
        form: Form,
        name: str,
        suffixes: tuple[str, ...] = (),
        *,
        written_if_omitted: bool = False,
    ) -> None:
        super().__init__(form, name)
        if self.is_wanted:
            self._text = form.read("FileOutput", name)
        elif written_if_omitted and form.is_omitted(name):
            self._text = self._temporary_path()
        self._path = None
        if self.is_wanted:
            self._path = check_output(self._text, suffixes, form.known.files).path.absolute()

    def claim(self, job: Job) -> Path | None:
        """Return the path to write, if any, and put it among the job's results.

        It is checked again, as more is now known of the files that the job reads.
        """
        if self._path is None:
            return None
        job.results[self.name] = str(self._path)
        return check_output(self._path, (), job.backend.inputs()).path


class MapDestination(Destination):
    """A raster, and the rasters that are written beside it."""

    def __init__(self, form: Form, name: str = "OUTPUT") -> None:
        super().__init__(form, name)
        text = self._text
        if text in ("", QgsProcessing.TEMPORARY_OUTPUT):
            text = self._temporary_path()
        self.path = check_output(map_target(text), (), form.known.files).path.absolute()

    def announce(self, job: Job, paths: Mapping[str, Path], titles: Mapping[str, str]) -> None:
        """Put the written rasters among the job's results.

        Parameters
        ----------
        job : Job
        paths : mapping
            Each raster's path by its content, with the main raster first.
        titles : mapping
            The layer's name for each content but the first.
        """
        for position, (content, path) in enumerate(paths.items()):
            rank = len(paths) - position
            if content == "zone":
                # Where there is a score, its zones are what the user came for.
                rank = len(paths) + 1
            if position == 0:
                job.deliver(self.name, str(path), self._project, self._title, rank=rank)
            else:
                job.deliver(content.upper(), str(path), self._project, titles[content], rank=rank)


class LayerDestination(Destination):
    """A file, or any other sink of Processing's: memory, a database, an append."""

    def __init__(self, form: Form, name: str = "OUTPUT") -> None:
        super().__init__(form, name)
        self._file = None if self._is_appending else _file_in(self._text)
        if self._file:
            self._file = check_output(self._file, (), form.known.files)

    def write(
        self,
        job: Job,
        base: Layer | Shapes | None,
        fields: Mapping[str, Column],
        *,
        crs: str | None = None,
        style: str | None = None,
    ) -> None:
        """Write a layer, and put it among the job's results.

        Parameters
        ----------
        job : Job
        base : Layer, Shapes or None
            The features or the shapes that get the fields. With None it is a plain table.
        fields : mapping of Column
        crs : str, optional
            The CRS of the shapes.
        style : str, optional
            The layer's renderer, as QML.
        """
        file = self._file
        if file:
            file = check_output(file, (), job.backend.inputs())
        if not file or file.path.suffix.lower() not in DRIVERS:
            uri = self._fill_sink(job, RowWriter(base, fields, crs, job.progress))
            # Processing loads its own sinks into the project.
            job.deliver(self.name, uri, None, self._title, style)
            return
        write_layer(job.backend, file, base, fields, crs, style)
        is_shared = file.path.suffix.lower() == ".gpkg" and has_other_layers(file.path, file.stem)
        uri = f"{file.path}|layername={file.stem}" if is_shared else str(file.path)
        job.deliver(self.name, uri, self._project, self._title, style, store_style=is_shared)

    def _fill_sink(self, job: Job, rows: RowWriter) -> str:
        """Write through Processing, and return the layer's address."""
        sink, uri = self._form.algorithm.parameterAsSink(
            self._form.values, self.name, job.context, rows.fields, rows.wkb_type, rows.crs
        )
        is_whole = False
        try:
            rows.fill(sink)
            is_whole = True
        except OSError as error:
            raise OutputError(f"cannot write {self._text}: {error}") from None
        finally:
            sip.delete(sink)
            if self._file and not is_whole:
                for path in (self._file.path, *sidecars(self._file.path)):
                    path.unlink(missing_ok=True)
        return str(uri)


def _file_in(text: str) -> FileReference | None:
    """Return the file that a destination names, or None if it is another kind of sink."""
    if text.startswith("ogr:"):
        uri = QgsDataSourceUri(text.removeprefix("ogr:"))
        if not uri.database().lower().endswith(".gpkg"):
            return None
        return FileReference(Path(uri.database()), {"layername": uri.table()})
    if text in ("", QgsProcessing.TEMPORARY_OUTPUT) or _NOT_A_FILE.match(text):
        return None
    file = FileReference.parse(text)
    return file if file.path.suffix else FileReference.parse(f"{text}.gpkg")
