"""Rules, their scales and counts, and their text."""
