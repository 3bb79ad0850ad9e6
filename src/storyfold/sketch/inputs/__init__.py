"""Texts as callers have them, in the forms that kernels read."""
