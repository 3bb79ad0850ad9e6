"""Stories' counterparts, as a model's links and an editor's make them. It needs no model."""
