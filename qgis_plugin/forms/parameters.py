"""Short ways to define Processing parameters.

Each function takes the parameter's name in scripts, its title in the dialog, and its help.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from qgis import core
from qgis.core import Qgis

ANY_LAYERS = Qgis.ProcessingSourceType.MapLayer
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
RASTERS = Qgis.ProcessingSourceType.Raster
SHAPES = Qgis.ProcessingSourceType.VectorAnyGeometry
TABLES = Qgis.ProcessingSourceType.Vector
"""Vector layers with geometry or without."""

_DECIMALS = 3


def with_help(parameter: Any, help: str) -> Any:
    """Return a parameter with its help set."""
    parameter.setHelp(help)
    return parameter


def advanced(*parameters: Any) -> list[Any]:
    """Return some parameters, moved into the dialog's Advanced group."""
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(parameters)


def features(name: str, title: str, kind: Any, help: str, *, optional: bool = False) -> Any:
    """Return a parameter for the features of a layer, which may be only the selected ones."""
    parameter = core.QgsProcessingParameterFeatureSource(name, title, [kind], optional=optional)
    return with_help(parameter, help)


def field(
    name: str, title: str, parent: str, help: str, *, many: bool = False, optional: bool = True
) -> Any:
    """Return a parameter for one field, or many, of the layer in the parameter `parent`."""
    parameter = core.QgsProcessingParameterField(
        name, title, parentLayerParameterName=parent, allowMultiple=many, optional=optional
    )
    return with_help(parameter, help)


def layers(name: str, title: str, kind: Any, help: str) -> Any:
    """Return a parameter for any number of layers."""
    parameter = core.QgsProcessingParameterMultipleLayers(name, title, kind, optional=True)
    return with_help(parameter, help)


def layer(name: str, title: str, kinds: Sequence[Any], help: str, *, optional: bool = True) -> Any:
    """Return a parameter for one whole layer."""
    parameter = core.QgsProcessingParameterMapLayer(
        name, title, optional=optional, types=list(kinds)
    )
    return with_help(parameter, help)


def number(
    name: str,
    title: str,
    help: str,
    *,
    whole: bool = False,
    default: float | None = None,
    minimum: float | None = None,
    maximum: float | None = None,
) -> Any:
    """Return a parameter for a number. With no default it is optional."""
    types = Qgis.ProcessingNumberParameterType
    kind = types.Integer if whole else types.Double
    parameter = core.QgsProcessingParameterNumber(
        name, title, kind, default, optional=default is None
    )
    if minimum is not None:
        parameter.setMinimum(minimum)
    if maximum is not None:
        parameter.setMaximum(maximum)
    # The dialog rounds what it shows, so a finer default keeps QGIS's many decimals.
    if default is None or round(default, _DECIMALS) == default:
        parameter.setMetadata({"widget_wrapper": {"decimals": _DECIMALS}})
    return with_help(parameter, help)


def text_line(name: str, title: str, help: str) -> Any:
    """Return a parameter for a line of text, which may be empty."""
    return with_help(core.QgsProcessingParameterString(name, title, optional=True), help)


def switch(name: str, title: str, help: str, *, on: bool = False) -> Any:
    """Return a parameter for a single tick box."""
    return with_help(core.QgsProcessingParameterBoolean(name, title, on), help)


def choice(name: str, title: str, labels: Iterable[str], help: str, default: int = 0) -> Any:
    """Return a parameter for one of some choices. Scripts give its position."""
    parameter = core.QgsProcessingParameterEnum(name, title, list(labels), defaultValue=default)
    return with_help(parameter, help)


def ticks(
    name: str, title: str, labels: Iterable[str], help: str, ticked: Sequence[int] = ()
) -> Any:
    """Return a parameter for a row of tick boxes. Scripts give their positions."""
    parameter = core.QgsProcessingParameterEnum(
        name,
        title,
        list(labels),
        allowMultiple=True,
        defaultValue=list(ticked) or None,
        optional=True,
    )
    parameter.setMetadata({"widget_wrapper": {"useCheckBoxes": True, "columns": 4}})
    return with_help(parameter, help)


def table(name: str, title: str, headers: Sequence[str], help: str) -> Any:
    """Return a parameter for a table that the user fills in."""
    parameter = core.QgsProcessingParameterMatrix(
        name, title, numberRows=1, headers=list(headers), optional=True
    )
    return with_help(parameter, help)


def model_file(title: str = "Model file", *, optional: bool = False) -> Any:
    """Return the parameter MODEL, for a model to read."""
    parameter = core.QgsProcessingParameterFile(
        "MODEL", title, optional=optional, fileFilter="Model or rules (*.json *.txt)"
    )
    return with_help(parameter, "A saved model, or a text file of rules written by hand.")


def file_output(
    name: str, title: str, file_filter: str, *, optional: bool = False, by_default: bool = True
) -> Any:
    """Return a parameter for a file to write. A dialog asks for it at first if `by_default`."""
    return core.QgsProcessingParameterFileDestination(
        name, title, file_filter, optional=optional, createByDefault=by_default
    )


def layer_output(name: str, title: str, kind: Any = SHAPES, *, optional: bool = False) -> Any:
    """Return a parameter for a vector layer or a table to write."""
    return core.QgsProcessingParameterFeatureSink(
        name, title, kind, optional=optional, createByDefault=not optional
    )
