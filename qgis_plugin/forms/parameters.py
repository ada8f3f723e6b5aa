"""Short ways to define Processing parameters."""

from collections.abc import Iterable, Sequence
from typing import Any

from qgis import core
from qgis.core import Qgis

Kind = Qgis.ProcessingSourceType
SHAPES, POLYGONS, TABLES = Kind.VectorAnyGeometry, Kind.VectorPolygon, Kind.Vector


def explained(parameter: Any, text: str) -> Any:
    parameter.setHelp(text)
    return parameter


def advanced(*parameters: Any) -> list[Any]:
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(parameters)


def features(name: str, title: str, kind: Any, text: str, *, optional: bool = False) -> Any:
    parameter = core.QgsProcessingParameterFeatureSource(name, title, [kind], optional=optional)
    return explained(parameter, text)


def field(
    name: str, title: str, parent: str, text: str, *, many: bool = False, optional: bool = True
) -> Any:
    parameter = core.QgsProcessingParameterField(
        name, title, parentLayerParameterName=parent, allowMultiple=many, optional=optional
    )
    return explained(parameter, text)


def layers(name: str, title: str, kind: Any, text: str) -> Any:
    return explained(core.QgsProcessingParameterMultipleLayers(name, title, kind, None, True), text)


def layer(name: str, title: str, kinds: Sequence[Any], text: str, *, optional: bool = True) -> Any:
    parameter = core.QgsProcessingParameterMapLayer(name, title, None, optional, list(kinds))
    return explained(parameter, text)


def number(
    name: str,
    title: str,
    text: str,
    default: float | None = None,
    limits: tuple[float, float] = (0, 1e9),
) -> Any:
    """Whole if its lower limit is an int. With no default it is optional."""
    types = Qgis.ProcessingNumberParameterType
    kind = types.Integer if isinstance(limits[0], int) else types.Double
    parameter = core.QgsProcessingParameterNumber(
        name, title, kind, default, default is None, *limits
    )
    parameter.setMetadata({"widget_wrapper": {"decimals": 3}})
    return explained(parameter, text)


def text_line(name: str, title: str, text: str, *, optional: bool = True) -> Any:
    return explained(core.QgsProcessingParameterString(name, title, optional=optional), text)


def switch(name: str, title: str, text: str, *, on: bool = False) -> Any:
    return explained(core.QgsProcessingParameterBoolean(name, title, on), text)


def choice(name: str, title: str, options: Iterable[str], text: str) -> Any:
    return explained(core.QgsProcessingParameterEnum(name, title, list(options), False, 0), text)


def ticks(
    name: str, title: str, options: Iterable[str], text: str, ticked: Sequence[int] = ()
) -> Any:
    parameter = core.QgsProcessingParameterEnum(
        name, title, list(options), True, list(ticked) or None, True
    )
    parameter.setMetadata({"widget_wrapper": {"useCheckBoxes": True, "columns": 4}})
    return explained(parameter, text)


def grid(name: str, title: str, headers: Sequence[str], text: str) -> Any:
    parameter = core.QgsProcessingParameterMatrix(name, title, 1, False, list(headers), None, True)
    return explained(parameter, text)


def model_file(title: str = "Model file", *, optional: bool = False) -> Any:
    parameter = core.QgsProcessingParameterFile(
        "MODEL", title, optional=optional, fileFilter="Model or rules (*.json *.txt)"
    )
    return explained(parameter, "A saved model, or a text file of rules written by hand.")


def file_output(
    name: str, title: str, file_filter: str, *, optional: bool = False, made: bool = True
) -> Any:
    return core.QgsProcessingParameterFileDestination(
        name, title, file_filter, None, optional, made
    )


def layer_output(name: str, title: str, kind: Any = SHAPES, *, optional: bool = False) -> Any:
    return core.QgsProcessingParameterFeatureSink(name, title, kind, None, optional, not optional)
