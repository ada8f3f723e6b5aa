"""Rough-set theory: granules, approximations, reducts and dominance."""
