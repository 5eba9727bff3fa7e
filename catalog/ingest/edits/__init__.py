"""People's edits. They become statements like any other, with an entry in the audit log."""
