"""Finding counterparts by a model, behind the grouping."""
