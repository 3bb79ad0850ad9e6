"""Reading files into tables, and writing results out. What differs by format is in `formats`."""
