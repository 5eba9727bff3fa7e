"""The options of a statement or a call, however they are spelled: `k v`, `k = v`, `k => v` or `'k' = 'v'`."""

from catalog.sql.lexer import Kind
from catalog.sql.words import Words, after_brackets, key_at, unquoted


def option_at(words: Words, *names: str) -> int | None:
    """The position of the value of the first option of one of these names, at any depth."""
    for at, word in enumerate(words):
        if (word.key or unquoted(word).upper()) in names:
            at += 1
            while key_at(words, at) in ("=", ">", ":=", "AS"):
                at += 1
            return at + (key_at(words, at) == "N")
    return None


def option(words: Words, *names: str) -> str | None:
    """Empty for an option with no value."""
    at = option_at(words, *names)
    if at is None:
        return None
    return unquoted(words[at]) if at < len(words) and words[at].kind is not Kind.SYMBOL else ""


def is_on(words: Words, *names: str) -> bool:
    value = option(words, *names)
    return value is not None and value.lower() not in ("false", "0", "off", "none")


def strings_at(words: Words, at: int | None) -> list[str]:
    """A string, or a bracketed list of them. Empty for anything computed."""
    if at is None or at >= len(words):
        return []
    at += words[at].key == "N"
    is_list = key_at(words, at) in ("(", "[")
    end = after_brackets(words, at) if is_list else at + 1
    listed = [word for word in (words[at + 1 : end - 1] if is_list else words[at:end]) if word.key != ","]
    if key_at(words, end) in ("+", "|") or any(
        word.kind not in (Kind.STRING, Kind.QUOTED) for word in listed
    ):
        return []
    return [unquoted(word) for word in listed]
