"""From an address to a document's bytes, over HTTP."""
