"""Rows in memory: tables, the roles of their columns, and callers' frames. No I/O."""
