"""From layers to a knowledge table."""
