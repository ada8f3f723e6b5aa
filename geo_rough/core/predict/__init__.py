"""Applying rules: which of them match a row, and which class they give it."""
