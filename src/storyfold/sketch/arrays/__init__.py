"""What all kernels stand on: dtypes, ragged rows, hash sets and threads."""
