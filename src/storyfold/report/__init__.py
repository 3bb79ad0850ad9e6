"""A grouping as one HTML file, and the figures in it."""
