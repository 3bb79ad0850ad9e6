"""Looking into a grouping: why two rows are together or apart, and how well it fits labels."""
