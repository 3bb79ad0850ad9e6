"""Grouping articles as they arrive, each batch among the few stored stories that it could join."""
