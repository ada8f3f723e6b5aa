"""Results in other languages: SQL, QGIS expressions, CSV, GDAL attribute tables."""
