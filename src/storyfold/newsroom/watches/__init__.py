"""Watches: named queries, their coverage, their briefings and their alerts."""
