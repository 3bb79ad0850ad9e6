"""The output: a folder with a file for each partition."""
