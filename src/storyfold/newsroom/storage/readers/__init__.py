"""What readers have bookmarked, muted and followed."""
