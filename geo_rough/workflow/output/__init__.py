"""Writing layers, maps and styles safely."""
