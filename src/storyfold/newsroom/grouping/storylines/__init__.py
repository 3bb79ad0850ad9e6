"""Changed stories get their storylines. Importing any of these loads the engine."""
