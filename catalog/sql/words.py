"""Small tools for reading and rewriting a list of words."""

from collections.abc import Container, Iterator, Sequence

from catalog.sql.lexer import Kind, Word

Words = Sequence[Word]
TEMPORARY = frozenset({"TEMP", "TEMPORARY", "VOLATILE"})
_DEPTH = {"(": 1, ")": -1, "[": 1, "]": -1}


def key_at(words: Words, at: int) -> str:
    return words[at].key if 0 <= at < len(words) else ""


def keys_at(words: Words, at: int, *keys: str) -> bool:
    return tuple(word.key for word in words[at : at + len(keys)]) == keys


def outermost(words: Words, start: int = 0) -> Iterator[int]:
    """The positions outside brackets and CASE expressions, up to and including the next semicolon."""
    depth = cases = 0
    for at in range(start, len(words)):
        key = words[at].key
        if key == ";":
            yield at
            return
        if key in _DEPTH:
            if depth == cases == 0 and key == "(":
                yield at
            depth = max(0, depth + _DEPTH[key])
        elif depth == 0 and key == "CASE":
            cases += 1
        elif depth == 0 and cases:
            cases -= key == "END"
        elif depth == 0:
            yield at


def find(words: Words, keys: Container[str], start: int = 0) -> int:
    """The first outermost position of one of `keys`; failing that, the end of the statement."""
    found = (at for at in outermost(words, start) if words[at].key in keys or words[at].key == ";")
    return next(found, len(words))


def after_brackets(words: Words, start: int) -> int:
    """The position after the bracket that closes the one at `start`."""
    depth = 0
    for at in range(start, len(words)):
        depth += _DEPTH.get(words[at].key, 0)
        if words[at].key == ";":
            return at
        if depth <= 0:
            return at + 1
    return len(words)


def comma_separated(words: Words) -> Iterator[Words]:
    """The commas inside a type such as STRUCT<a INT, b INT> do not count."""
    start = 0
    while start < len(words):
        angles, end = 0, len(words)
        for at in outermost(words, start):
            key = words[at].key
            if key == ";" or (key == "," and not angles):
                end = at
                break
            if key == "<" and key_at(words, at - 1) in ("ARRAY", "MAP", "STRUCT", "UNIONTYPE"):
                angles += 1
            angles -= key == ">" and angles > 0
        yield words[start:end]
        start = end + 1


def nesting(words: Words) -> int:
    depth = deepest = 0
    for word in words:
        depth = max(0, depth + (word.key in ("(", "[", "{", "CASE")) - (word.key in (")", "]", "}", "END")))
        deepest = max(deepest, depth)
    return deepest


def after_name(words: Words, start: int) -> int:
    """The position after the dotted name at `start`."""
    at = start + 1
    while at < len(words) and words[at].key not in ("(", ")", ",", ";", "=", ":="):
        if not (words[at].glued or "." in (words[at].key, words[at - 1].key)):
            break
        at += 1
    return at


def unquoted(word: Word) -> str:
    text = word.text
    if word.kind not in (Kind.QUOTED, Kind.STRING):
        return text
    if text[0] == "$":
        size = text.index("$", 1) + 1
        return text[size:-size]
    return text[1:-1].replace(text[-1] * 2, text[-1])


def phrase(text: str, line: int) -> list[Word]:
    """Words to splice into a statement. `text` is keywords and symbols with spaces between."""
    return [Word(Kind.WORD, part, part, line, False) for part in text.split()]


def text_of(words: Words) -> str:
    """The words without comments, each on its original line counted from the first word's."""
    parts = []
    line = words[0].line if words else 0
    for word in words:
        parts.append("\n" * (word.line - line) or ("" if word.glued else " "))
        parts.append(word.text)
        line = max(line, word.line + word.text.count("\n"))
    return "".join(parts)
