"""The rows of counterparts: what a model and editors say, and what follows from both."""
