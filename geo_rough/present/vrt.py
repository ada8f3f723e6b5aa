"""A GDAL virtual raster that lays the blocks of a map side by side."""

import html
from collections.abc import Mapping
from typing import Any

from .legends import Entry, attribute_table_xml


def virtual_raster(
    grid: Any,
    blocks: Mapping[str, Any],
    *,
    dtype: str,
    nodata: float,
    description: str,
    metadata: str,
    legend: Mapping[int, Entry],
) -> str:
    """Return the VRT of one band. GDAL reads no auxiliary file beside it, so it has its legend.

    `blocks` has each file's window, by its path from the VRT.
    """
    a, b, c, d, e, f = map(float, grid.transform)
    in_gdal_order = ", ".join(map(repr, (c, a, b, f, d, e)))
    gdal_type = "Byte" if dtype == "uint8" else dtype
    sources = "".join(
        f"""
    <SimpleSource><SourceFilename relativeToVRT="1">{html.escape(path)}</SourceFilename>
      <SourceBand>1</SourceBand>
      <SrcRect xOff="0" yOff="0" xSize="{width}" ySize="{height}"/>
      <DstRect xOff="{col}" yOff="{row}" xSize="{width}" ySize="{height}"/></SimpleSource>"""
        for path, (row, col, height, width) in blocks.items()
    )
    return f"""<VRTDataset rasterXSize="{grid.width}" rasterYSize="{grid.height}">
  {metadata}
  <SRS>{html.escape(grid.crs or "")}</SRS>
  <GeoTransform>{in_gdal_order}</GeoTransform>
  <VRTRasterBand dataType="{gdal_type}" band="1">
    <Description>{html.escape(description)}</Description>
    <NoDataValue>{nodata!r}</NoDataValue>
    {attribute_table_xml(legend)}{sources}
  </VRTRasterBand>
</VRTDataset>
"""
