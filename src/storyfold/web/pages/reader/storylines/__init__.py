"""The list of storylines, the page of one, and following it."""
