"""Turning QGIS's layers into the paths that a model stores, and those back into layers."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from osgeo import gdal
from qgis.core import QgsProviderRegistry, QgsVectorLayer, QgsVectorLayerFeatureSource

from geo_rough.errors import InputError
from geo_rough.paths import FileReference, choose_layer
from geo_rough.spatial.files.containers import without_advice
from geo_rough.spatial.files.sidecars import files_behind
from geo_rough.spatial.raster.facts import Overrides

from .datums import Datums
from .gdal_calls import quietly
from .layers import VectorSource, crs_text
from .rasters import RasterSource

Source: TypeAlias = VectorSource | RasterSource

_BEYOND_A_PATH = ("layerId", "geometryType", "openOptions", "vsiPrefix")
"""A reference cannot say these parts of a layer's source."""


@dataclass
class ProjectLayers:
    """A job's layers from the project. Call its methods on QGIS's main thread.

    Each gives a reference for the engine: a path if the layer is all of a file and no more,
    so that a model can remember it.
    """

    sources: dict[object, Source] = field(default_factory=dict)
    files: list[FileReference] = field(default_factory=list)
    """No output may replace these."""
    datums: Datums = field(default_factory=lambda: Datums(None))

    def layer(self, layer: Any) -> object:
        """Return the reference of a vector or a raster layer."""
        if isinstance(layer, QgsVectorLayer):
            return self.vector(layer)
        return self.raster(layer)

    def vector(self, layer: Any, features: Any = None) -> object:
        """Return the reference of a vector layer.

        `features` is Processing's view of the layer, with its selection or filter.
        """
        source = VectorSource.of(features or layer, layer.name(), layer)
        if features is None:
            snapshot = QgsVectorLayerFeatureSource(layer)
            source = replace(source, features=snapshot.getFeatures)
        whole = (
            layer.providerType() == "ogr"
            and not (layer.subsetString() or layer.isModified())
            and source.count == layer.featureCount()
            and layer.fields().count() == layer.dataProvider().fields().count()
        )
        return self._reference(layer, source, whole=whole)

    def raster(self, layer: Any) -> object:
        """Return the reference of a raster layer, with the CRS and nodata of its properties."""
        if layer.providerType() != "gdal":
            raise InputError(
                f"the cells of {layer.name()} are not in a file; export it to a GeoTIFF first"
            )
        provider = layer.dataProvider()
        bands = range(1, layer.bandCount() + 1)
        ranges = [tuple(map(_ends, provider.userNoDataValues(band))) for band in bands]
        heeded = [
            provider.useSourceNoDataValue(band) or not provider.sourceHasNoDataValue(band)
            for band in bands
        ]
        overrides = Overrides(
            crs=crs_text(layer.crs()) if layer.crs() != provider.crs() else None,
            finds_fill=all(heeded) and not any(ranges),
            blank_ranges=ranges,
            heeds_nodata=heeded,
        )
        source = RasterSource(layer.source().partition("|")[0], layer.name(), overrides)
        if overrides.finds_fill:
            return self._reference(layer, source, whole=True)
        # A path can say one more nodata value, and nothing else that the properties can.
        value = ranges[0][0][0] if ranges[0] else None
        is_one_value = all(heeded) and set(ranges) == {((value, value),)}
        is_stored = all(
            provider.bandScale(band) == 1 and provider.bandOffset(band) == 0 for band in bands
        )
        return self._reference(layer, source, whole=is_one_value and is_stored, nodata=repr(value))

    def _reference(self, layer: Any, source: Source, *, whole: bool, **options: str) -> object:
        """Return the layer's file if the `source` is the `whole` of it, and else the source."""
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        # QGIS leaves a variable's name in the path, as in NETCDF:"climate.nc":rain.
        named = FileReference.parse(str(parts.get("path") or "").partition("|")[0])
        path = named.path
        if not parts.get("path") or not path.exists():
            return source
        options |= named.options
        if parts.get("layerName"):
            options["layername"] = parts["layerName"].strip("/")
        if layer.crs().isValid() and layer.crs() != layer.dataProvider().crs():
            options["crs"] = layer.crs().authid() or str(crs_text(layer.crs()))
        file = FileReference(path.absolute(), options)
        self.files.append(file)
        for companion in files_behind(path):
            if companion != path.resolve():
                self.files.append(FileReference(companion, {}))
        if not whole or any(parts.get(key) for key in _BEYOND_A_PATH):
            return source
        self.sources.setdefault(file.key, source)
        return file


def _ends(span: Any) -> tuple[float, float]:
    """Return the ends of a range of nodata. QGIS writes an open end as NaN."""
    low = -np.inf if np.isnan(span.min()) else span.min()
    high = np.inf if np.isnan(span.max()) else span.max()
    return low, high


def layer_names(path: str, name: str) -> list[str]:
    """Return the names of the layers at one of GDAL's paths. `name` is for messages."""
    try:
        with quietly():
            dataset = gdal.OpenEx(path, gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR)
            return [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]
    except RuntimeError as error:
        cause = without_advice(error)
        raise InputError(f"cannot read {name} as a layer or a raster: {cause}") from None


def source_in(path: str, file: FileReference, crs: str | None) -> VectorSource:
    """Open a file that is not in the project, such as one that a model remembers."""
    name = choose_layer(file, layer_names(path, file.name))
    options = QgsVectorLayer.LayerOptions(False)
    layer = QgsVectorLayer(f"{path}|layername={name}", file.name, "ogr", options)
    if not layer.isValid():
        raise InputError(f"QGIS cannot read {file.name}; check that it opens as a layer")
    encoding = file.options.get("encoding")
    if encoding:
        layer.setProviderEncoding(encoding)
    source = VectorSource.of(layer, file.name, layer)
    return replace(source, crs=crs or source.crs)
