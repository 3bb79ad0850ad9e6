"""Keeping storylines up as stories change, and reading them."""
