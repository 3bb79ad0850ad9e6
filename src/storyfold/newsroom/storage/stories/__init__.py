"""Stories: their lists, the log of their edits, and what is kept for their board."""
