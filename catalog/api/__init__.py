"""The Starlette app."""
