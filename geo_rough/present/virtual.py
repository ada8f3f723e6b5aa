"""A GDAL virtual raster that lays files side by side."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class VirtualBand:
    dtype: str
    nodata: float | None
    name: str = ""
    unit: str = ""
    scale: float = 1.0
    offset: float = 0.0


def _kinds(parts: Mapping[str, Any]) -> list[str]:
    """Only a file that overlaps another need skip its nodata, which is ten times as slow."""
    starts, sizes = np.hsplit(np.array(list(parts.values())), 2)
    ends = starts + sizes
    met = (
        ((starts < end) & (ends > start)).all(axis=1).sum()
        for start, end in zip(starts, ends, strict=True)
    )
    return ["ComplexSource" if count > 1 else "SimpleSource" for count in met]


def _sources(parts: Mapping[str, Any], kinds: Sequence[str], band: object, more: str) -> str:
    """`parts` has each file's window. A later file lies on top, where it has data."""
    return "".join(
        f"""
    <{kind}><SourceFilename relativeToVRT="1">{html.escape(path)}</SourceFilename>
      <SourceBand>{band}</SourceBand>{more if kind == "ComplexSource" else ""}
      <SrcRect xOff="0" yOff="0" xSize="{width}" ySize="{height}"/>
      <DstRect xOff="{col}" yOff="{row}" xSize="{width}" ySize="{height}"/></{kind}>"""
        for (path, (row, col, height, width)), kind in zip(parts.items(), kinds, strict=True)
    )


def virtual_raster(grid: Any, bands: Sequence[VirtualBand], parts: Mapping[str, Any]) -> str:
    a, b, c, d, e, f = map(float, grid.transform)
    kinds = _kinds(parts)
    lines = [
        f'<VRTDataset rasterXSize="{grid.width}" rasterYSize="{grid.height}">',
        f"  <SRS>{html.escape(grid.crs or '')}</SRS>",
        f"  <GeoTransform>{c!r}, {a!r}, {b!r}, {f!r}, {d!r}, {e!r}</GeoTransform>",
    ]
    for number, band in enumerate(bands, 1):
        skipped, nodata = "<UseMaskBand>true</UseMaskBand>", ""
        if band.nodata is not None:
            skipped, nodata = (
                f"<{tag}>{band.nodata!r}</{tag}>" for tag in ("NODATA", "NoDataValue")
            )
        dtype = "Byte" if band.dtype == "uint8" else band.dtype
        lines += [
            f'  <VRTRasterBand dataType="{dtype}" band="{number}">',
            f"    <Description>{html.escape(band.name)}</Description>{nodata}",
            f"    <UnitType>{html.escape(band.unit)}</UnitType>",
            f"    <Scale>{band.scale!r}</Scale><Offset>{band.offset!r}</Offset>",
            f"{_sources(parts, kinds, number, skipped)}\n  </VRTRasterBand>",
        ]
    if any(band.nodata is None for band in bands):
        # Otherwise the gaps between the files would read as zeros.
        masks = _sources(parts, kinds, "mask,1", "<NODATA>0</NODATA>")
        lines.append(
            f'  <MaskBand><VRTRasterBand dataType="Byte">{masks}</VRTRasterBand></MaskBand>'
        )
    return "\n".join([*lines, "</VRTDataset>", ""])
