"""The backend on geopandas, shapely, rasterio and pandas."""
