"""What stands in a logged statement for all that was taken out of it."""

import re

# Both parse wherever a literal may stand, which a bare question mark does not.
STRING_MASK = "'?'"
NUMBER_MASK = "0"
# The name, in double quotes, of what may be either a name or a string.
MASKED_NAME = re.compile(r"\?a?\d+")
# Ends a statement that its log cut short. The quote never closes, so nothing takes it for whole.
CUT_MARK = " '…"

_MASKED_NUMBER = re.compile(r"""("[^"]*+"|`[^`]*+`|'[^']*+')|(?<![\w$.#])0(?![\w.])""")


def name_mask(position: int, *, may_be_alias: bool) -> str:
    """No use is like any definition, so that the tracer never follows one masked name to another."""
    return f'"?{"a" * may_be_alias}{position}"'


def with_masks_shown(expression: str) -> str:
    """
    >>> with_masks_shown("ROUND(t0.price * 0, 0)")
    'ROUND(t0.price * ?, ?)'
    """
    return _MASKED_NUMBER.sub(lambda found: found[1] or "?", expression)
