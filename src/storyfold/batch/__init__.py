"""The jobs on rows at rest. `pipeline.py` is the one that the library, command and API share."""
