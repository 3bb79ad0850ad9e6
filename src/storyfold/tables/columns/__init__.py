"""Which column holds what, told by its name or its values, and its cells as ids, times or counts."""
