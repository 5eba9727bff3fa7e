"""Splits names, descriptions and queries into comparable words.

Folding happens here because what Postgres calls a letter depends on the database's locale.
"""

import re
import unicodedata
from itertools import groupby

MAX_WORD_LENGTH = 100
MAX_KEY_LENGTH = 200

# Runs over a text's shape: A is a capital, a any other letter, 0 a digit, and x a character of a script
# that is written without spaces.
_WORD = re.compile(r"A{2,}s(?![as])|A+(?![as])|A?[as]+|0+|x+")
# The same, straight over ASCII text.
_ASCII_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[0-9]+")
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff]"
)
# Accents, Hebrew and Arabic vowel points, and invisible marks. Other scripts' marks are part of the letter.
_IGNORED = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u200c\u200d\ufe00-\ufe0f]")
# Letters that Unicode does not decompose.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}
)
_FILE_TYPES = ("csv", "tsv", "json", "jsonl", "parquet", "avro", "orc", "xls", "xlsx", "txt", "gz", "zip")
_FILE_TYPE = re.compile(rf"(\.({'|'.join(_FILE_TYPES)}))+\Z", re.IGNORECASE)


class _Shapes(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        shape = self[code] = _shape(chr(code))
        return shape


def _shape(character: str) -> str:
    category = unicodedata.category(character)
    if category == "So" or (category[0] in "LM" and _UNSPACED.match(character)):
        return "x"
    if category[0] in "LM":
        # "s" stands apart so that the plural in `userIDs` stays with its capitals.
        return "A" if character.isupper() else "s" if character == "s" else "a"
    return "0" if category[0] == "N" else " "


_SHAPES = _Shapes()


def is_unspaced(word: str) -> bool:
    return _SHAPES[ord(word[0])] == "x"


def split(text: str) -> list[str]:
    """The folded words, in order. A run of a script without spaces is one word.

    >>> split("rpt.DailySales_v2 Crème")
    ['rpt', 'daily', 'sales', 'v', '2', 'creme']
    """
    if text.isascii():
        words = _ASCII_WORD.findall(text)
        return words if text.islower() else [word.lower() for word in words]
    text = unicodedata.normalize("NFC", _IGNORED.sub("", unicodedata.normalize("NFKD", text)))
    spans = (word.span() for word in _WORD.finditer(text.translate(_SHAPES)))
    return [text[start:end].casefold().translate(_PLAIN) for start, end in spans]


def pieces(word: str) -> list[str]:
    """What a word is looked up by. With no spaces to go by, that is each pair of neighbouring characters."""
    if is_unspaced(word) and len(word) > 1:
        return [word[start : start + 2] for start in range(len(word) - 1)]
    return [word[:MAX_WORD_LENGTH]]


def indexed_words(text: str) -> set[str]:
    found: set[str] = set()
    for unspaced, words in groupby(split(text), is_unspaced):
        if unspaced:
            # With the last one added, every character starts a piece, and is found as a prefix.
            run = "".join(words)
            found.update(pieces(run), run[-1])
        else:
            found.update(word[:MAX_WORD_LENGTH] for word in words)
    return found


def is_alphabetic(word: str) -> bool:
    return _SHAPES[ord(word[0])] in "as"


def is_spelled(word: str) -> bool:
    """Whether a slip of the finger is worth correcting. `2023` is no typo of `2024`."""
    return len(word) <= 30 and is_alphabetic(word)


def name_parts(name: str) -> list[list[str]]:
    """The words of each part of a dotted name or a path, less a file's type.

    >>> name_parts("exports/daily_sales.csv")
    [['exports'], ['daily', 'sales']]
    """
    parts = (_FILE_TYPE.sub("", name) or name).replace("/", ".").split(".")
    return [words for part in parts if (words := split(part))]


def last_part(name: str) -> list[str]:
    """The last of `name_parts`, without the work of the others. Empty if there are none."""
    last = name.rpartition(".")[2]
    if last.isascii() and last.lower() not in _FILE_TYPES and (words := split(last.rpartition("/")[2])):
        return words
    return next(reversed(name_parts(name)), [])


def key_of(words: list[str]) -> str:
    """Equal for `daily_sales`, `DailySales` and `dailysales`."""
    return "".join(words)[:MAX_KEY_LENGTH]
