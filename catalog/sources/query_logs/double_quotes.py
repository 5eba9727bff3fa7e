"""With no dialect, "text" may be a name or a string. It is kept only where its statement shows a name."""

from catalog.sources.query_logs.brackets import Bracket, words
from catalog.sources.query_logs.tokens import Kind, Tokens

_BEFORE_A_TABLE = words("JOIN INTO TABLE VIEW UPDATE EXISTS USE")


def is_quoted_name(tokens: Tokens, at: int, bracket: Bracket, verb: str) -> bool:
    """One that no string could stand for speaks for all of its statement, and an alias for its own uses."""
    text = tokens.text(at)
    if tokens.dialect or text[0] != '"':
        return True
    if _cannot_be_string(tokens, at, bracket, verb):
        tokens.quotes_names = True
    elif tokens.key(at - 1) == "AS" and bracket.clause == "SELECT":
        tokens.quoted_aliases.add(text)
    return tokens.quotes_names or text in tokens.quoted_aliases


def _cannot_be_string(tokens: Tokens, at: int, bracket: Bracket, verb: str) -> bool:
    before, after = tokens.key(at - 1), tokens.key(at + 1)
    if "." in (before, after) or before in _BEFORE_A_TABLE:
        return True
    if before == "FROM":
        # Not the FROM of TRIM, of IS DISTINCT FROM or of COPY.
        is_query = bracket.has_select or (bracket.outer is None and verb in ("DELETE", "UPDATE"))
        return is_query and tokens.key(at - 2) != "DISTINCT"
    if verb == "SET":
        return "SEARCH_PATH" in (tokens.key(bracket.start + 2), tokens.key(bracket.start + 3))
    if bracket.clause == "SET":
        return verb in ("UPDATE", "MERGE") and before in ("SET", ",") and after == "="
    if after == "AS" and tokens.key(at + 2) == "(":
        return True
    return before in ("(", ",") and _lists_columns(tokens, bracket)


def _lists_columns(tokens: Tokens, bracket: Bracket) -> bool:
    """The bracket after the table of an INSERT or a CREATE."""
    name = bracket.start - 1
    if bracket.outer is None or bracket.outer.outer or bracket.in_query or tokens[name].kind is Kind.SYMBOL:
        return False
    while tokens.key(name - 1) == ".":
        name -= 2
    return tokens.key(name - 1) in ("INTO", "TABLE", "VIEW", "EXISTS")
