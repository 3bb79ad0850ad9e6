"""Bytes, text and rows that may be too large for memory, and are gone through piece by piece."""
