"""The tables of storylines."""
