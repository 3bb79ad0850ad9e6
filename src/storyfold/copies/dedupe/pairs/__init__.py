"""Every two texts that are alike, and not only each copy with its original."""
