"""The Redis store of a board, and its backup in SQL."""
