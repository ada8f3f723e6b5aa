"""The toolbox's group Rough-set analysis."""
