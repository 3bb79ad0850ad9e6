"""The one grouping engine, for whole inputs and for arrivals. No I/O and no clock."""
