"""Questions put to the store. Each read answers for a whole list of things in a fixed number of statements."""
