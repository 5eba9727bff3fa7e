"""The GraphQL API. Its types only describe the schema: the values are the store's own records."""
