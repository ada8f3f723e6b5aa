"""The engine's backend protocol, on PyQGIS and osgeo.gdal."""
