"""Questions asked of the graph."""
