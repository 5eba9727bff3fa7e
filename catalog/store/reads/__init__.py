"""Questions put to the store. Each read answers for a whole list in a fixed number of statements."""
