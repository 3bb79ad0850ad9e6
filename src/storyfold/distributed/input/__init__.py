"""The input, in partitions that the workers read themselves."""
