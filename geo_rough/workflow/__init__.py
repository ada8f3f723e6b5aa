"""The jobs that every front end calls, and the model and recipe files."""
