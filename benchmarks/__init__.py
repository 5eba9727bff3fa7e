"""Measures the catalog against its speed targets. See docs/performance.md."""
