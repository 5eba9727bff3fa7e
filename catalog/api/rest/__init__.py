"""The HTTP routes other than GraphQL."""
