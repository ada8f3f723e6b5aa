"""The values of a dialog. They are read on QGIS's main thread, where the project lives."""

from collections.abc import Iterable
from typing import Any, TypeVar

from qgis.core import QgsProcessingFeatureSourceDefinition, QgsProcessingUtils

from geo_rough.errors import InputError

from ..backend.datums import Datums
from ..backend.files import Known
from ..backend.layers import python_value

Option = TypeVar("Option")


class Form:
    """A parameter that the dialog lacks reads as empty."""

    def __init__(self, algorithm: Any, values: dict[str, Any], context: Any) -> None:
        self.algorithm = algorithm
        self.values = values
        self.context = context
        self.known = Known(datums=Datums.of(context))

    def has(self, name: str) -> bool:
        return self.algorithm.parameterDefinition(name) is not None

    def given(self, name: str) -> bool:
        return self.has(name) and python_value(self.values.get(name)) not in (None, "", "[]")

    def wants(self, name: str) -> bool:
        """An output that is made by default is made unless the caller turns it off."""
        unsaid = self.has(name) and name not in self.values
        return self.given(name) or (unsaid and name == "REPORT")

    def read(self, kind: str, name: str) -> Any:
        reader = getattr(self.algorithm, f"parameterAs{kind}")
        return reader(self.values, name, self.context) if self.has(name) else None

    def text(self, name: str) -> str | None:
        return self.read("String", name) or None

    def texts(self, name: str) -> list[str]:
        return list(filter(None, self.read("Strings", name) or ()))

    def number(self, name: str) -> Any:
        parameter = self.algorithm.parameterDefinition(name)
        if not self.given(name):
            return parameter and parameter.defaultValue()
        whole = parameter.dataType() == parameter.dataType().Integer
        return self.read("Int" if whole else "Double", name)

    def switch(self, name: str) -> bool:
        return bool(self.read("Boolean", name))

    def choice(self, name: str, options: Iterable[Option]) -> Option:
        return list(options)[int(self.read("Enum", name) or 0)]

    def ticks(self, name: str, options: Iterable[Option]) -> list[Option]:
        # QGIS reads no value as the first option.
        places = self.read("Enums", name) if self.given(name) else []
        if self.has(name) and name not in self.values:
            places = self.algorithm.parameterDefinition(name).defaultValue() or []
        return [option for place, option in enumerate(options) if place in places]

    def rows(self, name: str) -> list[list[str]]:
        if not self.given(name):
            return []
        parameter = self.algorithm.parameterDefinition(name)
        cells = [str(python_value(cell) or "").strip() for cell in self.read("Matrix", name)]
        width = len(parameter.headers())
        cells += [""] * (-len(cells) % width)
        return [row for n in range(0, len(cells), width) if any(row := cells[n : n + width])]

    def layers(self, name: str) -> list[Any]:
        return list(self.read("LayerList", name)) if self.given(name) else []

    def layer(self, name: str) -> Any:
        if not self.given(name):
            return None
        if (layer := self.read("Layer", name)) is None:
            raise InputError(self.algorithm.invalidSourceError(self.values, name))
        return layer

    def layer_called(self, text: str) -> Any:
        layer = QgsProcessingUtils.mapLayerFromString(text, self.context)
        if layer is None:
            raise InputError(f"{text!r} is neither a layer of the project nor a file")
        return layer

    def reference(self, name: str) -> object:
        layer = self.layer(name)
        return None if layer is None else self.known.layer(layer)

    def layer_behind(self, name: str) -> Any:
        """The whole layer of a feature source."""
        value: Any = self.values.get(name)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source
        return self.algorithm.parameterAsVectorLayer({name: value}, name, self.context)

    def features(self, name: str) -> object:
        """With the selection, filter and limit that the dialog sets."""
        if not self.given(name):
            return None
        source, layer = self.read("Source", name), self.layer_behind(name)
        if source is None or layer is None:
            raise InputError(self.algorithm.invalidSourceError(self.values, name))
        return self.known.vector(layer, source)
