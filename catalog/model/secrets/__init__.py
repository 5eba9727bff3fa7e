"""Removes credentials from JSON values, free text and SQL, and leaves names and lineage whole.

Every pattern is anchored or possessive, so the time taken is linear in the length of the text.
"""

from catalog.model.secrets.signs import MASK
from catalog.model.secrets.sql import redact_sql
from catalog.model.secrets.text import redact_name, redact_text, without_login
from catalog.model.secrets.values import MAX_DEPTH, redact

__all__ = ["MASK", "MAX_DEPTH", "redact", "redact_name", "redact_sql", "redact_text", "without_login"]
