"""Normalising text and stripping news furniture. Plain Python: it has no kernels."""
