"""Rasters, on rasterio."""
