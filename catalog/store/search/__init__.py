"""Fuzzy search: the index that writes keep up, and the queries that read it."""
