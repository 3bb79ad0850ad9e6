"""A story's page, and its parts."""
