"""From items to scores: a board's top list, why an item has its score, and a story's coverage."""
