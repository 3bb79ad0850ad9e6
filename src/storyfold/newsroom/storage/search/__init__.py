"""What search stands on: the full-text index, and the articles that it proposes."""
