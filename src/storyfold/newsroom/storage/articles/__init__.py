"""Articles: their texts and terms, when and from where they came, and those that were deleted."""
