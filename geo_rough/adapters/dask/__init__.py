"""Lazy arrays and clusters, on xarray and Dask."""
