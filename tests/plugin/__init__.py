"""These run in QGIS's own Python, which has no pytest: `make test-qgis`."""
