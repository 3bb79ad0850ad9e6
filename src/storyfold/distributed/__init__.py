"""The batch jobs on Dask. `jobs.py` runs them: input, then copies or grouping, then output."""
