"""The API's reference, at /docs."""
