"""Writes. Every function here expects a connection from `Database.write()`."""
