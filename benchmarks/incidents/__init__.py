"""Seeded data incidents with one known cause, to measure `rootCause` by."""
