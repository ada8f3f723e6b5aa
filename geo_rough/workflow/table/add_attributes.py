"""The job of adding spatial attributes to a layer's own fields."""

from collections.abc import Mapping, Sequence

from ...core.column import Column
from ...errors import InputError, note
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, Layer
from ...spatial.evaluate import feature_columns
from ...spatial.kinds import Attribute
from ...spatial.rows import Features
from ...spatial.sources import as_layer
from .bind import bind, with_declared_codes
from .field_checks import unused_name
from .request import check_names


def measure(
    backend: Backend,
    reference: object,
    wanted: Sequence[Attribute],
    sources: Mapping[str, object],
    progress: Progress = SILENT,
) -> tuple[Layer, dict[str, Column]]:
    """The layer, and the attributes' values under names that it does not have yet."""
    if not wanted:
        raise InputError("there is nothing to measure; name a raster, a distance or an overlay")
    layer = as_layer(backend.open(reference, "the layer"), "the layer")
    attributes, bound = bind(backend, wanted, sources)
    attributes = with_declared_codes(attributes, bound)
    check_names([each.name for each in attributes])
    fields: dict[str, Column] = {}
    measured = feature_columns(attributes, Features(backend, layer), bound, progress)
    for name, column in measured.items():
        if (free := unused_name(name, [*layer.fields, *fields])) != name:
            note(f"{layer.name} has a field {name!r} already, so the new one is {free!r}")
        fields[free] = column
    return layer, fields
