"""What `pipeline.py` runs, in order: placing, counterparts, matching, heat and storylines."""
