"""A data lineage catalog. Only `catalog.client` and `catalog.sql.trace` are public Python."""
