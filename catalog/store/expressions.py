"""Indexed expressions, which a query must spell alike. The tables are too slow to import for them."""

# A whole name in lower case and backwards: its `tail`, and the rest of one too long for that.
BACKWARDS = "(tail || lower(substr(reverse(name), 256)))"
