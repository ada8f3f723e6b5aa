"""From a path to the layer or raster that it means."""
