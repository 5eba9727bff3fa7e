"""Classify columns, and carry their labels down column edges."""
