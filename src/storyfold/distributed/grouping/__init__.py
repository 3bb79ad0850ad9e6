"""`group` on a cluster. `job.py` has the stages in order."""
