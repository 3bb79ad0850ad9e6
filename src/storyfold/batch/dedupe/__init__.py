"""The other job on rows at rest: marking the copies among any texts, with no cleaning."""
