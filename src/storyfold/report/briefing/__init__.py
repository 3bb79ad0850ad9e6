"""Briefings: a few stories, written for a file or a message."""
