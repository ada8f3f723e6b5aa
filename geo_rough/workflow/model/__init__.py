"""A model: fitting it, its file, and binding it to other data."""
