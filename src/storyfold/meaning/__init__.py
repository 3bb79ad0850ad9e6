"""What stories mean, by a model, and which tell one event in other languages."""
