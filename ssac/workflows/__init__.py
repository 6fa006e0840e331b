"""The jobs on a user's own file."""
