"""The one query language, for searches, watches, feeds and files. No I/O and no clock."""
