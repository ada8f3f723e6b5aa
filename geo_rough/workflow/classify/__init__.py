"""Applying a model to features, cells and mosaics."""
