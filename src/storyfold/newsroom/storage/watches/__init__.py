"""Watches, the addresses that they notify, and what each has been told."""
