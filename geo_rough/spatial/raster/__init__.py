"""Reading a raster: what its numbers mean, and its values on any grid."""
