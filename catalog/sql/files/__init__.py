"""Files as datasets. Statements that read or write them are rewritten as plain SQL over stand-in names."""
