"""Readers of outside formats. Each yields statements and problems, and never touches the store."""
