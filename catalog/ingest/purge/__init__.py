"""Remove what a bad ingest said, for good."""
