"""Writing a layer and its style, whole or not at all."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...core.column import Column
from ...paths import FileReference
from ...spatial.backend import Backend, Layer, Shapes
from .formats import TABLE_SUFFIXES, check_fits, layer_name
from .geopackage import check_row_count, put_layer
from .holders import holder
from .staging import drafting, publish, staged
from .style_files import is_our_style, write_style


@dataclass(frozen=True)
class LayerCopy:
    """The parts of a layer's copy that holds results.

    Attributes
    ----------
    layer : Layer
        The input, without the fields of any earlier result.
    fields : dict of str to Column
        The fields to add.
    style : str or None
        Their QGIS style, or None where there is nothing to draw.
    """

    layer: Layer
    fields: dict[str, Column]
    style: str | None


def write_layer(
    backend: Backend,
    target: FileReference,
    base: Layer | Shapes | None,
    fields: Mapping[str, Column],
    crs: str | None = None,
    style: str | None = None,
) -> None:
    """Write `fields` after a layer's own, on bare shapes in `crs`, or alone."""
    check_fits(target.path, base, fields, crs)
    name = layer_name(target)
    suffix = target.path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        style = None
    # Our style of an earlier result would not fit a layer that has none.
    outdated = not style and not target.options and is_our_style(target.path)
    stale = [target.path.with_suffix(".qml")] if outdated else []
    if suffix != ".gpkg":
        with staged(target.path, stale) as draft:
            backend.write_layer(base, fields, draft, layer_name=name, crs=crs)
            if style:
                write_style(style, draft, target.path)
        return
    with drafting(target.path) as draft:
        backend.write_layer(base, fields, draft, layer_name=name, crs=crs)
        check_row_count(draft, name, max(map(len, fields.values())))
        if style:
            write_style(style, draft, target.path, name)
        with holder().released([target.with_options(layername=name)]):
            put_layer(draft, target.path)
            if styles := list(draft.parent.glob("*.qml")):
                publish(styles, target.path.parent)
        for path in stale:
            path.unlink()
