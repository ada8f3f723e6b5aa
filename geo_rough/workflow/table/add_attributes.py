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
    attributes: Sequence[Attribute],
    sources: Mapping[str, object],
    progress: Progress = SILENT,
) -> tuple[Layer, dict[str, Column]]:
    """Return a layer, and its attributes' values under names that it does not have yet."""
    if not attributes:
        raise InputError("there is nothing to measure; name a raster, a distance or an overlay")
    layer = as_layer(backend.open(reference, "the layer"), "the layer")
    attributes, bound_sources = bind(backend, attributes, sources)
    attributes = with_declared_codes(attributes, bound_sources)
    check_names([attribute.name for attribute in attributes])
    columns = feature_columns(attributes, Features(backend, layer), bound_sources, progress)
    fields: dict[str, Column] = {}
    for name, column in columns.items():
        free_name = unused_name(name, [*layer.fields, *fields])
        if free_name != name:
            note(f"{layer.name} has a field {name!r} already, so the new one is {free_name!r}")
        fields[free_name] = column
    return layer, fields
