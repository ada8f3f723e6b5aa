"""Reading rasters with osgeo.gdal."""

import html
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from osgeo import gdal

from geo_rough.core.columns import Array
from geo_rough.errors import InputError
from geo_rough.spatial.grid import Grid, Window
from geo_rough.spatial.raster_file import (
    WARP_OPTIONS,
    WARP_TOLERANCE,
    RasterFile,
    StoredBand,
    Warp,
    WindowReader,
)

from . import projections
from .gdal_calls import dtype_of, gdal_type, quietly, read_window

_CACHED_BYTES = 32 << 20


@dataclass(frozen=True)
class RasterSource:
    """What GDAL opens, and what the user has changed in the layer's properties."""

    source: str
    name: str
    crs: str | None = None
    blank_ranges: Sequence[tuple[tuple[float, float], ...]] = ()
    heeds_nodata: Sequence[bool] = ()


def _stored(band: Any, source: RasterSource) -> StoredBand:
    index = band.GetBand() - 1
    stored = StoredBand(
        number=index + 1,
        name=band.GetDescription().strip(),
        unit=band.GetUnitType(),
        dtype=dtype_of(band),
        nodata=band.GetNoDataValue() if all(source.heeds_nodata[index : index + 1]) else None,
        scale=band.GetScale() or 1.0,
        offset=band.GetOffset() or 0.0,
        masked=bool(band.GetMaskFlags() & gdal.GMF_PER_DATASET),
        is_alpha=band.GetColorInterpretation() == gdal.GCI_AlphaBand,
    )
    # QGIS compares a user's nodata with physical values.
    ranges = tuple(
        (min(ends), max(ends))
        for each in source.blank_ranges[index : index + 1]
        for low, high in each
        for ends in [[(end - stored.offset) / stored.scale for end in (low, high)]]
        if not low == high == stored.nodata
    )
    if stored.nodata is None and ranges and ranges[0][0] == ranges[0][1]:
        return replace(stored, nodata=ranges[0][0], blank_ranges=ranges[1:])
    return replace(stored, blank_ranges=ranges)


def open_raster(source: RasterSource, closer: ExitStack) -> tuple[RasterFile, list[str]]:
    """The raster, and the files that it is read from."""
    first = _Dataset(source, closer)
    dataset = first.dataset
    c, a, b, f, d, e = dataset.GetGeoTransform()
    own = dataset.GetSpatialRef()
    crs = source.crs or (projections.full_text(own) if own else None)
    grid = Grid(dataset.RasterXSize, dataset.RasterYSize, (a, b, c, d, e, f), crs)
    bands = [dataset.GetRasterBand(index + 1) for index in range(dataset.RasterCount)]
    raster = RasterFile(
        source.name,
        grid,
        [_stored(band, source) for band in bands],
        first,
        lambda: _Dataset(source, closer),
        block_width=bands[0].GetBlockSize()[0] if bands else 0,
    )
    return raster, dataset.GetFileList() or []


def geotransform(grid: Grid) -> tuple[float, ...]:
    a, b, c, d, e, f = map(float, grid.transform)
    return c, a, b, f, d, e


def flusher(flush: Callable[[], object]) -> Callable[[int], None]:
    """GDAL's block cache is all of QGIS's, so we empty our share rather than cap it."""
    held = 0

    def count(size: int) -> None:
        nonlocal held
        held += size
        if held > _CACHED_BYTES:
            held = 0
            flush()

    return count


class _Dataset:
    def __init__(self, source: RasterSource, closer: ExitStack) -> None:
        self._name, self._closer, self._views = source.name, closer, list[Any]()
        with self._reading():
            self.dataset = gdal.OpenEx(source.source, gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR)
        self._count = flusher(self._flush)
        closer.callback(self._close)

    def _flush(self) -> None:
        for dataset in (*self._views, self.dataset):
            dataset.FlushCache()

    def _close(self) -> None:
        self._views.clear()
        self.dataset = None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with quietly():
                yield
        except RuntimeError as error:
            raise InputError(f"cannot read {self._name} as a raster: {error}") from None

    def _read(self, dataset: Any, bands: Sequence[int], window: Window) -> list[Array]:
        with self._reading():
            arrays = read_window(dataset, bands, window)
            self._count(arrays[0].nbytes * dataset.RasterCount)
        return arrays

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        return self._read(self.dataset, bands, window)

    def read_mask(self, band: int, window: Window) -> Array:
        row, col, height, width = window
        with self._reading():
            mask = self.dataset.GetRasterBand(band).GetMaskBand()
            data = mask.ReadRaster(col, row, width, height, buf_type=gdal.GDT_Byte)
        return np.frombuffer(data, np.uint8).reshape(window.shape)

    def warped(self, warp: Warp) -> WindowReader:
        # GDAL shares a warp's source by its name, so each thread's gets a name of its own.
        name, index = f"/vsimem/georough-{uuid.uuid4().hex}.vrt", len(self._views)
        with self._reading():
            bands = [warp.band, *filter(None, [warp.alpha])]
            gdal.Translate(name, self.dataset, format="VRT", bandList=bands).FlushCache()
            self._closer.callback(gdal.Unlink, name)
            self._views.append(gdal.Open(_warped_xml(name, warp)))
        return lambda window: self._read(self._views[index], [1], window)[0]


def _warped_xml(source: str, warp: Warp) -> str:
    """gdal.Warp takes only an extent, from which no rotated grid follows."""
    dtype = gdal.GetDataTypeName(gdal_type(warp.dtype))
    options = {**WARP_OPTIONS, "INIT_DEST": "NO_DATA"}
    ends = {"Src": warp.source, "Dst": warp.target}
    places = "".join(
        f"<{end}GeoTransform>{','.join(map(repr, geotransform(grid)))}</{end}GeoTransform>"
        for end, grid in ends.items()
    )
    if warp.source.crs and warp.target.crs and warp.source.crs != warp.target.crs:
        places += f"""<ReprojectTransformer><ReprojectionTransformer>
            <SourceSRS>{html.escape(warp.source.crs)}</SourceSRS>
            <TargetSRS>{html.escape(warp.target.crs)}</TargetSRS>
            </ReprojectionTransformer></ReprojectTransformer>"""
    nodata = "" if warp.nodata is None else f"<SrcNoDataReal>{warp.nodata!r}</SrcNoDataReal>"
    return f"""<VRTDataset rasterXSize="{warp.target.width}" rasterYSize="{warp.target.height}"
            subClass="VRTWarpedDataset">
        <VRTRasterBand dataType="{dtype}" band="1" subClass="VRTWarpedRasterBand"/>
        <GDALWarpOptions>
            <ResampleAlg>{"NearestNeighbour" if warp.nearest else "Bilinear"}</ResampleAlg>
            <WorkingDataType>{dtype}</WorkingDataType>
            {"".join(f'<Option name="{key}">{value}</Option>' for key, value in options.items())}
            <SourceDataset>{source}</SourceDataset>
            <Transformer><ApproxTransformer><MaxError>{WARP_TOLERANCE}</MaxError><BaseTransformer>
                <GenImgProjTransformer>{places}</GenImgProjTransformer>
            </BaseTransformer></ApproxTransformer></Transformer>
            <BandList><BandMapping src="1" dst="1">
                {nodata}<DstNoDataReal>nan</DstNoDataReal>
            </BandMapping></BandList>
            {"<SrcAlphaBand>2</SrcAlphaBand>" if warp.alpha else ""}
        </GDALWarpOptions>
    </VRTDataset>"""
