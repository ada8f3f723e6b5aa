"""A mark of a job that changes whenever its result could."""

import hashlib
import uuid
from dataclasses import replace
from pathlib import Path

from ... import __version__
from ...paths import files_in
from ...spatial.backend import Backend, Layer
from ..model.model import Model
from ..model.rebind import Binding
from .request import Classification

_HASHED_BYTES = 1 << 20


def fingerprint(backend: Backend, model: Model, job: Classification, bound: Binding) -> str:
    """Return a digest of the rules, the options, and all that the job has opened."""
    rules = model.rules
    references = [*(bound.sources.references[name] for name in bound.needed), job.mask]
    described = (
        __version__,
        [getattr(rules, name) for name in rules.__dataclass_fields__],
        bound.attributes,
        bound.sources.trained,
        [_described(backend, each) for each in references if each is not None],
        replace(
            job, threads=None, tile_size=None, mask=None, grid=None, rebinding=type(job.rebinding)()
        ),
        [_stamp(path) for path in sorted({file.path for file in backend.opened()})],
    )
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _stamp(path: Path) -> object:
    """Copying can keep a file's size and date, but not the time of its last change of status."""
    if not path.is_file():
        return str(path)
    status = path.stat()
    # Opening and closing any handle on a database would drop this process's locks on it.
    if status.st_size <= _HASHED_BYTES and ".gpkg" not in path.name.lower():
        return str(path), hashlib.sha256(path.read_bytes()).hexdigest()
    if path.name.endswith("-wal") and not status.st_size:
        return None
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _described(backend: Backend, reference: object) -> object:
    if files := files_in(reference):
        return [file.key for file in files]
    data = backend.open(reference, "a source")
    if not isinstance(data, Layer):
        # Nothing short of reading all of it says that a raster in memory is the same.
        return uuid.uuid4().hex
    shapes = data.shapes()
    digest = hashlib.sha256(repr((data.crs, data.fields)).encode())
    for array in () if shapes is None else (*shapes.vertices(), shapes.dimensions()):
        digest.update(array.tobytes())
    for field in data.fields:
        digest.update(repr(data.text(field).to_list()).encode())
    return digest.hexdigest()
