"""Which outlet published an article, and which one it credits."""
