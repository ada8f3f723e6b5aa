"""The toolbox's group Suitability and change."""
