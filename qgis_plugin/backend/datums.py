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
    """Layers meet as they do on the canvas, which draws each in the project's CRS."""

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
        if project and project.crs().isValid() and any(project.crs().authid() in p for p in pairs):
            return Datums(chosen, crs_text(project.crs()))
        return Datums(chosen, crs_text(QgsCoordinateReferenceSystem(pairs[0][1])))

    def transformer(self, source: str, target: str) -> PointMap | None:
        usual = projections.transformer(source, target)
        if usual is None or self.hub is None:
            return usual
        if direct := self._chosen(source, target):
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
        ends = [_system(text) for text in (source, target)]
        pipeline = self.chosen.calculateCoordinateOperation(*ends)
        if not pipeline:
            return None
        return projections.operation(pipeline, self.chosen.mustReverseCoordinateOperation(*ends))


def _system(text: str) -> Any:
    return QgsCoordinateReferenceSystem.fromWkt(projections.full_text(projections.parse(text)))
