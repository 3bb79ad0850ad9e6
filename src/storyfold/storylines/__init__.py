"""Joins whole stories into storylines, for files and for arrivals. No I/O and no clock."""
