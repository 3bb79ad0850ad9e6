"""The texts that others are checked against: from an iterable, from files, or from an index."""
