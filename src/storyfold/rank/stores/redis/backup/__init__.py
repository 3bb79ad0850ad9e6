"""Keeping a Redis board's copy in SQL up to date, and refilling Redis from it."""
