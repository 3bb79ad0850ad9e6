"""A file of corrections, applied as one edit."""
