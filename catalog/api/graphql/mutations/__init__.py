"""Mutations, one module for each subject."""
