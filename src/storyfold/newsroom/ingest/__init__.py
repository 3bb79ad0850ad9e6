"""From rows to stored articles that wait to be grouped."""
