"""The whole text of an item, from the page that it links to."""
