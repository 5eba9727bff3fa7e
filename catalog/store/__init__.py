"""Postgres: tables, writes, walks, search and the embedded server."""
