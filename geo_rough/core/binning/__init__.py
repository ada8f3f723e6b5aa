"""Cutting quantities into bins."""
