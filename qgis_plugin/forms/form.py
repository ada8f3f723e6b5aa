"""The values of a dialog. They are read on QGIS's main thread, where the project lives."""

from collections.abc import Iterable
from typing import Any, TypeVar

from qgis.core import Qgis, QgsProcessingFeatureSourceDefinition, QgsProcessingUtils

from geo_rough.errors import InputError

from ..backend.datums import Datums
from ..backend.files import ProjectLayers
from ..backend.layers import python_value

Choice = TypeVar("Choice")

_EMPTY_VALUES = (None, "", "[]")


class Form:
    """The values that one run of an algorithm was given.

    Reading a parameter that the algorithm does not have raises KeyError, as that is a mistake in
    the plugin.

    Attributes
    ----------
    algorithm : QgsProcessingAlgorithm
    values : dict
        What the dialog or the script passed, by parameter name.
    context : QgsProcessingContext
    known : Known
        The layers and files that have been read so far.
    """

    def __init__(self, algorithm: Any, values: dict[str, Any], context: Any) -> None:
        self.algorithm = algorithm
        self.values = values
        self.context = context
        self.known = ProjectLayers(datums=Datums.of(context))
        # QGIS's own look-up ignores case, although the values are found by their exact names.
        self._definitions = {
            definition.name(): definition for definition in algorithm.parameterDefinitions()
        }

    def has(self, name: str) -> bool:
        """Return whether the algorithm has a parameter."""
        return name in self._definitions

    def definition(self, name: str) -> Any:
        """Return QGIS's definition of a parameter."""
        return self._definitions[name]

    def is_omitted(self, name: str) -> bool:
        """Return whether a script left a parameter out, which is not the same as emptying it."""
        return self.definition(name).name() not in self.values

    def is_set(self, name: str) -> bool:
        """Return whether a parameter was given a value that is not empty."""
        if self.is_omitted(name):
            return False
        return python_value(self.values[name]) not in _EMPTY_VALUES

    def read(self, kind: str, name: str) -> Any:
        """Return a value as QGIS converts it, where `kind` ends a name like `parameterAsInt`."""
        reader = getattr(self.algorithm, f"parameterAs{kind}")
        return reader(self.values, self.definition(name).name(), self.context)

    def text(self, name: str) -> str | None:
        """Return a line of text or a field's name, or None if it is empty."""
        return self.read("String", name) or None

    def texts(self, name: str) -> list[str]:
        """Return the names of the chosen fields."""
        return [text for text in self.read("Strings", name) if text]

    def number(self, name: str) -> Any:
        """Return a number, or else the parameter's default, which may be None."""
        definition = self.definition(name)
        if not self.is_set(name):
            return definition.defaultValue()
        if definition.dataType() == Qgis.ProcessingNumberParameterType.Integer:
            return self.read("Int", name)
        return self.read("Double", name)

    def switch(self, name: str) -> bool:
        """Return whether a switch is on."""
        return bool(self.read("Boolean", name))

    def choice(self, name: str, choices: Iterable[Choice]) -> Choice:
        """Return the one of `choices` that is at the chosen position."""
        return list(choices)[int(self.read("Enum", name))]

    def ticks(self, name: str, choices: Iterable[Choice]) -> list[Choice]:
        """Return those of `choices` that are at the ticked positions."""
        if self.is_omitted(name):
            ticked = self.definition(name).defaultValue() or []
        elif self.is_set(name):
            ticked = self.read("Enums", name)
        else:
            # QGIS would read no value as the first choice.
            ticked = []
        return [choice for position, choice in enumerate(choices) if position in ticked]

    def rows(self, name: str) -> list[list[str]]:
        """Return the rows of a table that are not blank, each at the table's full width."""
        if not self.is_set(name):
            return []
        cells = [str(python_value(cell) or "").strip() for cell in self.read("Matrix", name)]
        width = len(self.definition(name).headers())
        while len(cells) % width:
            cells.append("")
        rows = [cells[start : start + width] for start in range(0, len(cells), width)]
        return [row for row in rows if any(row)]

    def layers(self, name: str) -> list[Any]:
        """Return the chosen layers of a list."""
        return list(self.read("LayerList", name)) if self.is_set(name) else []

    def layer(self, name: str) -> Any:
        """Return the chosen layer, or None."""
        if not self.is_set(name):
            return None
        layer = self.read("Layer", name)
        if layer is None:
            raise InputError(self.algorithm.invalidSourceError(self.values, name))
        return layer

    def layer_called(self, text: str) -> Any:
        """Return the layer that a text names: one of the project, or a file."""
        layer = QgsProcessingUtils.mapLayerFromString(text, self.context)
        if layer is None:
            raise InputError(f"{text!r} is neither a layer of the project nor a file")
        return layer

    def reference(self, name: str) -> object:
        """Return the chosen layer as the engine takes it, or None."""
        layer = self.layer(name)
        return None if layer is None else self.known.layer(layer)

    def layer_behind(self, name: str) -> Any:
        """Return the whole layer of a feature source."""
        if self.is_omitted(name):
            return None
        value = self.values[name]
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source
        return self.algorithm.parameterAsVectorLayer({name: value}, name, self.context)

    def features(self, name: str) -> object:
        """Return a feature source as the engine takes it, with its selection, filter and limit."""
        if not self.is_set(name):
            return None
        source = self.read("Source", name)
        layer = self.layer_behind(name)
        if source is None or layer is None:
            raise InputError(self.algorithm.invalidSourceError(self.values, name))
        return self.known.vector(layer, source)
