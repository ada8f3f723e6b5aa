"""Between QGIS's layers and the paths that a model stores."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from osgeo import gdal
from qgis.core import QgsProviderRegistry, QgsVectorLayer, QgsVectorLayerFeatureSource

from geo_rough.errors import InputError
from geo_rough.references import FileReference, choose_layer, files_behind
from geo_rough.spatial.coordinates import IN_DEGREES, PROJECTED

from . import projections
from .gdal_calls import quietly
from .layers import VectorSource, crs_text
from .rasters import RasterSource

Source: TypeAlias = VectorSource | RasterSource

_UNTYPED = ("csv", "xlsx", "ods", "delimited text file")


@dataclass
class Known:
    """A job's layers from the project. Call its methods on QGIS's main thread.

    Each gives a reference for the engine: a path if the layer is all of a file and no more,
    so that a model can remember it.
    """

    sources: dict[object, Source] = field(default_factory=dict)
    files: list[FileReference] = field(default_factory=list)
    """No output may replace these."""

    def layer(self, layer: Any) -> object:
        return self.vector(layer) if isinstance(layer, QgsVectorLayer) else self.raster(layer)

    def vector(self, layer: Any, features: Any = None) -> object:
        """`features` is Processing's view of the layer, with its selection or filter."""
        source = VectorSource.of(features or layer, layer.name(), typed=_is_typed(layer))
        if features is None:
            snapshot = QgsVectorLayerFeatureSource(layer)
            source = replace(source, features=snapshot.getFeatures)
        whole = (
            layer.providerType() == "ogr"
            and not (layer.subsetString() or layer.isModified())
            and source.count == layer.featureCount()
            and layer.fields().count() == layer.dataProvider().fields().count()
        )
        return self._reference(layer, source, whole)

    def raster(self, layer: Any) -> object:
        if layer.providerType() != "gdal":
            raise InputError(
                f"the cells of {layer.name()} are not in a file; export it to a GeoTIFF first"
            )
        data, bands = layer.dataProvider(), range(1, layer.bandCount() + 1)
        source = RasterSource(
            layer.source().partition("|")[0],
            layer.name(),
            crs_text(layer.crs()) if layer.crs() != data.crs() else None,
            [tuple(map(_ends, data.userNoDataValues(band))) for band in bands],
            [data.useSourceNoDataValue(band) for band in bands],
        )
        return self._reference(layer, source, True)

    def _reference(self, layer: Any, source: Source, whole: bool) -> object:
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        path = Path(parts.get("path") or "")
        if not path.is_file():
            return source
        options = {"layername": parts["layerName"]} if parts.get("layerName") else {}
        if source.crs and layer.crs() != layer.dataProvider().crs():
            options["crs"] = layer.crs().authid() or source.crs
        file = FileReference(path.absolute(), options)
        self.files += [file, *(FileReference(each, {}) for each in files_behind(path))]
        special = ("layerId", "geometryType", "openOptions", "vsiPrefix")
        inside = isinstance(source, RasterSource) and options.get("layername")
        if not whole or inside or any(map(parts.get, special)):
            return source
        self.sources.setdefault(file.key, source)
        return file


def _ends(span: Any) -> tuple[float, float]:
    """QGIS writes an open end as NaN."""
    low, high = span.min(), span.max()
    return -np.inf if np.isnan(low) else low, np.inf if np.isnan(high) else high


def _is_typed(layer: Any) -> bool:
    return layer.storageType().casefold() not in _UNTYPED


def source_in(file: FileReference) -> Source:
    """A file that is not in the project, such as one that a model remembers."""
    path = str(file.require())
    given = file.options.get("crs")
    crs = projections.full_text(projections.parse(given)) if given else None
    try:
        with quietly():
            dataset = gdal.OpenEx(path, gdal.OF_RASTER | gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
    except RuntimeError as error:
        raise InputError(f"cannot read {file.name} as a layer or a raster: {error}") from None
    names = [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]
    if not names:
        return RasterSource(path, file.name, crs)
    name = choose_layer(file, names)
    uri = f"{path}|layername={name}"
    if dataset.GetDriver().ShortName == "CSV":
        fields = [each.GetName().casefold() for each in dataset.GetLayer(0).schema]
        named = [(file.options["x"], file.options.get("y", "y"))] if "x" in file.options else []
        for x, y in named or [p for p in (*IN_DEGREES, *PROJECTED) if set(p) <= set(fields)][:1]:
            uri += f"|option:X_POSSIBLE_NAMES={x}|option:Y_POSSIBLE_NAMES={y}"
            if not crs and (x.casefold(), y.casefold()) in IN_DEGREES:
                crs = projections.full_text(projections.parse("EPSG:4326"))
    layer = QgsVectorLayer(uri, file.name, "ogr", QgsVectorLayer.LayerOptions(False))
    if not layer.isValid():
        raise InputError(f"QGIS cannot read {file.name}; check that it opens as a layer")
    if encoding := file.options.get("encoding"):
        layer.setProviderEncoding(encoding)
    source = VectorSource.of(layer, file.name, typed=_is_typed(layer))
    return replace(source, crs=crs or source.crs)
