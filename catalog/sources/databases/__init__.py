"""Live databases. Nothing here imports a driver until a database of its kind is scanned."""
