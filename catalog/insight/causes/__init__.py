"""Root cause: what changed upstream of a dataset or column before its trouble began."""
