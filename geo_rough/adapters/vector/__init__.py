"""Layers and tables, on Arrow, pyogrio and shapely."""
