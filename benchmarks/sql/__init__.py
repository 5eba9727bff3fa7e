"""The SQL tracer beside other parsers."""
