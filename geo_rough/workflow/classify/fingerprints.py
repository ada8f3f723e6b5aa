"""A mark of a job that changes whenever its result could."""

import hashlib
import uuid
from dataclasses import replace
from pathlib import Path

from ... import __version__
from ...paths import files_in
from ...schema import to_data
from ...spatial.backend import Backend, Layer
from ..model.model import Model
from ..model.rebind import Binding, Rebinding
from .request import Classification

_HASHED_BYTES = 1 << 20


def fingerprint(backend: Backend, model: Model, request: Classification, binding: Binding) -> str:
    """Return a digest of the rules, the options, and all that the job has opened."""
    references = [binding.sources.references[name] for name in binding.needed]
    references.append(request.mask)
    sources = [_described(backend, reference) for reference in references if reference is not None]
    # Threads and tiles change no result, and the data is described by itself.
    options = replace(
        request, threads=None, tile_size=None, mask=None, grid=None, rebinding=Rebinding()
    )
    opened_paths = sorted({file.path for file in backend.opened()})
    described = (
        __version__,
        # What these print is a summary, so their fields are taken.
        to_data([model.rules, binding.sources.trained, options]),
        [(attribute.kind, to_data(attribute)) for attribute in binding.attributes],
        sources,
        [_stamp(path) for path in opened_paths],
    )
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _stamp(path: Path) -> object:
    """Return what changes with a file: a small one's digest, or a large one's size and times."""
    if not path.is_file():
        return str(path)
    status = path.stat()
    # Opening and closing any handle on a database would drop this process's locks on it.
    if status.st_size <= _HASHED_BYTES and ".gpkg" not in path.name.lower():
        return str(path), hashlib.sha256(path.read_bytes()).hexdigest()
    if path.name.endswith("-wal") and not status.st_size:
        return None
    # Copying can keep a file's size and date, but not the time of its last change of status.
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _described(backend: Backend, reference: object) -> object:
    """Return what identifies a source: its files, or a digest of a layer in memory."""
    if files := files_in(reference):
        return [file.key for file in files]
    data = backend.open(reference, "a source")
    if not isinstance(data, Layer):
        # Nothing short of reading all of it says that a raster in memory is the same.
        return uuid.uuid4().hex
    shapes = data.shapes()
    digest = hashlib.sha256(repr((data.crs, data.fields)).encode())
    if shapes is not None:
        for array in (*shapes.vertices(), shapes.dimensions()):
            digest.update(array.tobytes())
    for field in data.fields:
        digest.update(repr(data.text(field).to_list()).encode())
    return digest.hexdigest()
