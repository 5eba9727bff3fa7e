"""Names, statements and the fold: plain typed data and pure functions."""
