"""What rough-set theory says about a table, as figures and as maps."""
