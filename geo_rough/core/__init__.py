"""Rough sets on coded columns. No files and no geometry."""
