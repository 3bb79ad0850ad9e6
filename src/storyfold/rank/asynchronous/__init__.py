"""AsyncBoard, and the threads on which it runs a Board."""
