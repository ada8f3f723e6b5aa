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
from geo_rough.workflow.output.checks import check_output, sidecars
from geo_rough.workflow.output.formats import DRIVERS
from geo_rough.workflow.output.layers import write_layer
from geo_rough.workflow.output.rasters import map_target
from geo_rough.workflow.output.style_files import has_other_layers

from ..backend.layer_writer import Extended
from ..job import Job
from .form import Form


class Destination:
    def __init__(self, form: Form, name: str) -> None:
        self._form, self.name = form, name
        value: Any = form.values.get(name)
        defined = isinstance(value, QgsProcessingOutputLayerDefinition)
        self._project = value.destinationProject if defined else None
        self._title = (defined and value.destinationName) or (
            form.algorithm.parameterDefinition(name).description()
        )
        self._appending = defined and value.useRemapping()
        sink = value.sink.valueAsString(form.context.expressionContext())[0] if defined else None
        self._text = str(sink or form.text(name) or "") if form.given(name) else ""

    def __bool__(self) -> bool:
        return bool(self._text)


class FileDestination(Destination):
    def __init__(self, form: Form, name: str, suffixes: tuple[str, ...] = ()) -> None:
        super().__init__(form, name)
        if not self and form.wants(name):
            self._text = form.algorithm.parameterDefinition(name).generateTemporaryDestination(
                form.context
            )
        if self:
            text = form.read("FileOutput", name) if form.given(name) else self._text
            self.path = check_output(text, suffixes, form.known.files).path.absolute()

    def checked(self, job: Job) -> Path:
        """By now it is known which files the job has read."""
        job.results[self.name] = str(self.path)
        return check_output(self.path, (), job.backend.inputs()).path


class MapDestination(Destination):
    """A raster, and the rasters that are written beside it."""

    def __init__(self, form: Form, name: str = "OUTPUT") -> None:
        super().__init__(form, name)
        text = self._text
        if text in ("", QgsProcessing.TEMPORARY_OUTPUT):
            parameter = form.algorithm.parameterDefinition(name)
            text = parameter.generateTemporaryDestination(form.context)
        self.path = check_output(map_target(text), (), form.known.files).path.absolute()

    def announce(self, job: Job, paths: Mapping[str, Path], titles: Mapping[str, str]) -> None:
        """`paths` has the main raster first, and the others by their content."""
        for place, (content, path) in enumerate(paths.items()):
            name, title = (content.upper(), titles[content]) if place else (self.name, self._title)
            # Where there is a score, its zones are what the user came for.
            place = -1 if content == "zone" else place
            job.deliver(name, str(path), self._project, title, rank=len(paths) - place)


class LayerDestination(Destination):
    """A file, or any other sink of Processing's: memory, a database, an append."""

    def __init__(self, form: Form, name: str = "OUTPUT") -> None:
        super().__init__(form, name)
        self._file = None if self._appending else _file_in(self._text)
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
        file = self._file and check_output(self._file, (), job.backend.inputs())
        if file and file.path.suffix.lower() in DRIVERS:
            write_layer(job.backend, file, base, fields, crs, style)
            name = file.stem
            shared = file.path.suffix.lower() == ".gpkg" and has_other_layers(file.path, name)
            uri = f"{file.path}|layername={name}" if shared else str(file.path)
            job.deliver(self.name, uri, self._project, self._title, style, stored=shared)
        else:
            uri = self._fill(job, Extended(base, fields, crs, job.progress))
            job.deliver(self.name, uri, None, self._title, style)

    def _fill(self, job: Job, rows: Extended) -> str:
        sink, uri = self._form.algorithm.parameterAsSink(
            self._form.values, self.name, job.context, rows.fields, rows.wkb_type, rows.crs
        )
        whole = False
        try:
            rows.fill(sink)
            whole = True
        except OSError as error:
            raise OutputError(f"cannot write {self._text}: {error}") from None
        finally:
            sip.delete(sink)
            for path in (self._file.path, *sidecars(self._file.path)) if self._file else ():
                if not whole:
                    path.unlink(missing_ok=True)
        return str(uri)


def _file_in(text: str) -> Any:
    if text.startswith("ogr:"):
        uri = QgsDataSourceUri(text.removeprefix("ogr:"))
        is_package = uri.database().lower().endswith(".gpkg")
        return is_package and FileReference(Path(uri.database()), {"layername": uri.table()})
    if not text or text == QgsProcessing.TEMPORARY_OUTPUT or re.match(r"\w\w+:|/vsi", text):
        return None
    file = FileReference.parse(text)
    return file if file.path.suffix else FileReference.parse(f"{text}.gpkg")
