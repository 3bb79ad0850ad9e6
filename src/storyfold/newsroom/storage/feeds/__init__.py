"""Feeds, and what each has shown."""
