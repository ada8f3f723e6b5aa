"""The toolbox's group Assess and explain."""
