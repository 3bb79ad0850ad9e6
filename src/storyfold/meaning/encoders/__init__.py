"""From texts to vectors. This is the only place that may load a model."""
