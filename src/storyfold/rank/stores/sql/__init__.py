"""The SQL store of a board."""
