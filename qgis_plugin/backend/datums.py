"""The datum transformations that the user has chosen for the project."""

from dataclasses import dataclass
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransformContext

from geo_rough.core.arrays import Array
from geo_rough.spatial.backend import PointMap

from . import projections
from .layers import crs_text


@dataclass(frozen=True)
class Datums:
    """The chosen transformations, by which layers meet as they do on the canvas.

    The canvas draws each layer in the project's CRS.
    """

    chosen: Any
    hub: str | None = None
    """The CRS that most choices lead to."""

    @staticmethod
    def of(context: Any) -> "Datums":
        """Take a copy of a Processing context's choices, on the main thread."""
        chosen = QgsCoordinateTransformContext(context.transformContext())
        pairs = list(chosen.coordinateOperations())
        if not pairs:
            return Datums(chosen)
        project = context.project()
        if project and project.crs().isValid():
            code = project.crs().authid()
            if any(code in pair for pair in pairs):
                return Datums(chosen, crs_text(project.crs()))
        _, first_target = pairs[0]
        return Datums(chosen, crs_text(QgsCoordinateReferenceSystem(first_target)))

    def transformer(self, source: str, target: str) -> PointMap | None:
        """Return the map from one CRS to another, or None where they are the same."""
        usual = projections.transformer(source, target)
        if usual is None or self.hub is None:
            return usual
        direct = self._chosen(source, target)
        if direct:
            return direct
        there = self._chosen(source, self.hub)
        onward = self._chosen(self.hub, target)
        if not there and not onward:
            return usual
        steps = [
            there or projections.transformer(source, self.hub),
            onward or projections.transformer(self.hub, target),
        ]

        def through_hub(x: Array, y: Array) -> tuple[Array, Array]:
            for step in filter(None, steps):
                x, y = step(x, y)
            return x, y

        return through_hub

    def _chosen(self, source: str, target: str) -> PointMap | None:
        start = _system(source)
        end = _system(target)
        pipeline = self.chosen.calculateCoordinateOperation(start, end)
        if not pipeline:
            return None
        reverse = self.chosen.mustReverseCoordinateOperation(start, end)
        return projections.operation(pipeline, reverse)


def _system(text: str) -> Any:
    return QgsCoordinateReferenceSystem.fromWkt(projections.full_text(projections.parse(text)))
