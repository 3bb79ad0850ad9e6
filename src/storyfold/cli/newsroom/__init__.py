"""The commands on a newsroom: add, top, export, feeds and serve."""
