"""From an article to what grouping compares: its cleaned text, terms and weights."""
