"""The commands under `storyfold board`."""
