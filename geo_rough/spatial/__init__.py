"""Grids, tiles and spatial attributes, above the backend protocol."""
