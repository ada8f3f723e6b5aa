"""Values that are derived from a raster's cells."""
