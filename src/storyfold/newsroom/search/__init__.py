"""Search: the index proposes articles, `query` checks them, and their stories are ranked."""
