"""Copies among any texts, with no cleaning. `job.py` has the steps in order."""
