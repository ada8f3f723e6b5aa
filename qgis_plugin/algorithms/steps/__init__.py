"""The toolbox's group Step by step: from a knowledge table to applying a model."""
