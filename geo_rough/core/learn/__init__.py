"""Learning rules from a knowledge table."""
