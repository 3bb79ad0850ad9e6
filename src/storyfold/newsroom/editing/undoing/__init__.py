"""Undoing an edit."""
