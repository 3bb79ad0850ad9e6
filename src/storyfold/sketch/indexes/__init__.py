"""Indexes that find the stored fingerprints near a given one."""
