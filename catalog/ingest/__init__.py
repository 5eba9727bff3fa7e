"""The one write path: clean, store, trace, follow up."""
