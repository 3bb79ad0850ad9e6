"""What all kernels stand on: compiling, dtypes, ragged rows, hash sets and threads."""
