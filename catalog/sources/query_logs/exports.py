"""What an export did to a statement's text: escaping it, or cutting it short."""

import re

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED_SPACE = re.compile(r"\\([\\nrt])")
_MEANINGS = {"n": "\n", "r": "\n", "t": "\t"}
_STRING = re.compile(r"'[^']*+'")
_CUT_SIGN = re.compile(r"(?i)(?:\.\.\.|…|[\[(<]truncated[^\])>]*[\])>])$")
# Lengths at which pg_stat_activity, MySQL, Redshift, spreadsheets, Snowflake and ClickHouse stop.
_USUAL_LIMITS = frozenset((1023, 1024, 4000, 32_767, 65_535, 100_000))
_OWN_LIMITS = {"redshift": 4000, "snowflake": 100_000, "clickhouse": 100_000}
# A cell is trimmed, and may have been cut just after some spaces.
_TRIMMED = 16


def seems_cut(text: str, dialect: str) -> bool:
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    if size in _USUAL_LIMITS or len(text) in _USUAL_LIMITS:
        return True
    # Each line may also have lost a carriage return.
    if (limit := _OWN_LIMITS.get(dialect)) and len(text) <= limit <= size + text.count("\n") + _TRIMMED:
        return True
    # Where line ends became spaces, a comment hides the rest of the statement.
    if dialect == "redshift" and "--" in text and "\n" not in text and "\\n" not in text:
        return "--" in _STRING.sub("", text)
    return text[-1:] in ".…])>" and _CUT_SIGN.search(text[-60:]) is not None


def unescaped(text: str, dialect: str, *, is_tab_separated: bool) -> str:
    """Tab-separated exports, and Redshift in any format, write a line end as a backslash and n."""
    if "\\" not in text or "\n" in text:
        return text
    if is_tab_separated and dialect == "clickhouse":
        return _ESCAPE.sub(lambda found: _MEANINGS.get(found[1], found[1]), text)
    if (is_tab_separated and dialect == "mysql") or "\\n" in _STRING.sub("", text.replace("\\'", "")):
        return _ESCAPED_SPACE.sub(lambda found: _MEANINGS.get(found[1], found[1]), text)
    return text
